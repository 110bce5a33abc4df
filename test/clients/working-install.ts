import { expect } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { probeOf } from "./probe.ts";

/** The sandbox's `cotenant` plays its demo, and its hook refuses to discard the person's work. */
export function expectWorkingInstall(box) {
  expect(box.sh("cotenant demo", { cwd: box.home })).toContain("cotenant blocked");
  box.init({ "a.txt": LINES }).write("a.txt", "the person's\n");
  const probe = probeOf("claude-code", { sessionId: "s1", cwd: box.repo, command: "git reset --hard", callId: "c1" });
  expect(probe.refusalIn(box.sh("cotenant hook claude-code", { input: probe.payload }))).toContain("a.txt");
}
