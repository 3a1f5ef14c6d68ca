// All of the package, as the one bundle that boot/ loads. Each entry in dist/ takes its part.
import { loadProgram } from "./launch/load-program.ts";
import { serveWorker } from "./runner/local/worker-main.ts";
import { serveContainer } from "./runner/yarn/container/main.ts";

export { runCommand } from "./cli/main.ts";
export * as api from "./index.ts";
export const runWorker = (): void => serveWorker(loadProgram);
export const runContainer = (): Promise<void> => serveContainer(loadProgram);
