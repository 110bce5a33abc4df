import { defineConfig } from "vitest/config";
import { provideNode22 } from "./node22.ts";

const canRunPi = provideNode22();
if (!canRunPi) console.warn("The tests of pi are skipped. Run on Node 22.19 or later, or install micromamba.");

export default defineConfig({
  test: {
    include: ["test/other-clients/*.test.ts"],
    globalSetup: "test/support/build.ts",
    testNamePattern: canRunPi ? undefined : /^(?!.*\bpi\b)/,
    // Each client takes several hundred megabytes.
    fileParallelism: false,
    testTimeout: 300_000,
  },
});
