import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/other-clients/*.test.ts"],
    globalSetup: ["test/support/build.ts", "test/other-clients/node22.ts"],
    // Each client takes several hundred megabytes.
    fileParallelism: false,
    testTimeout: 300_000,
  },
});
