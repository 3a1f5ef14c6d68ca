import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/{cluster,huge,install}/**"],
    // Node itself must load the build, so that tests, job modules and worker threads share one copy of it.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
    // A test of what stays in memory must be able to collect the rest.
    execArgv: ["--expose-gc"],
    // Most tests wait for a process, so no core need be kept for the runner.
    maxWorkers: "100%",
    // Only a guard against a hang: no test measures time.
    testTimeout: 180_000,
  },
});
