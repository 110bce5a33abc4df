import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/other-clients/**", "**/node_modules/**"],
    globalSetup: "test/support/build.ts",
    maxWorkers: "100%",
    // Tests drive real git and real processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
