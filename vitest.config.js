import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/*.test.js"], setupFiles: ["test/support/setup.js"], testTimeout: 60_000 },
});
