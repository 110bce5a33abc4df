import fs from "node:fs";
import { defineConfig } from "vitest/config";

/** What tells the most for its time: the guard's main cases on real git, and the tests that start few processes. */
const QUICK = [
  "layers",
  "security-page",
  "audit/audit",
  "clients/adapters",
  "config/load",
  "freshness/notes",
  "guard/doubt",
  "guard/history",
  "guard/ownership",
  "guard/rules-page",
  "guard/work",
  "predict/files/commands",
  "predict/files/edits",
  "predict/shell/lines",
  "predict/shell/powershell",
  "recovery/lines",
  "recovery/undo",
  "sessions/presence",
].map((name) => `test/${name}.test.ts`);

function quickTier() {
  const missing = QUICK.filter((file) => !fs.existsSync(file));
  if (missing.length > 0) throw new Error(`the quick tier in vitest.config.ts names ${missing}, which is not there`);
  // Each worker then loads the source once, and not once for each file.
  return { include: QUICK, isolate: false };
}

export default defineConfig(({ mode }) => ({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/other-clients/**", "**/node_modules/**"],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/seed.ts",
    maxWorkers: "100%",
    // Tests drive real git and real processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    coverage: { include: ["src/**/*.ts"], reporter: ["text-summary", "html", "lcovonly"], reportOnFailure: true },
    ...(mode === "quick" && quickTier()),
  },
}));
