import { execFileSync } from "node:child_process";

/** Tests that start the command must meet today's source. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
