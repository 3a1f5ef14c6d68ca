import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

// A job spends much of its time waiting for heartbeats, so two at once use the machine better.
export default defineConfig({
  test: { ...base.test, include: ["test/cluster/*.test.ts"], exclude: [], maxWorkers: 2, testTimeout: 600_000 },
});
