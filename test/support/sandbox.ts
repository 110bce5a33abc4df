import { onTestFinished } from "vitest";
import { Sandbox } from "../../harness/sandbox.mjs";

export { CLI, LINES, PROJECT, Sandbox } from "../../harness/sandbox.mjs";

/** A sandbox that is removed when the current test ends. With `files`, it holds a repository that has them committed. */
export function sandbox(files) {
  const box = new Sandbox();
  onTestFinished(() => box.remove());
  return files ? box.init(files) : box;
}
