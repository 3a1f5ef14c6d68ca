// Tests that take minutes or gigabytes, and so are no part of `npm test`.
import { defineConfig } from "vitest/config";
import base from "../vitest.config.ts";

const TIMEOUT = 900_000;

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/install/*.test.ts", "test/huge/*.test.ts"],
    exclude: [],
    // Packing rebuilds dist/, which other files would be running.
    fileParallelism: false,
    testTimeout: TIMEOUT,
    hookTimeout: TIMEOUT,
  },
});
