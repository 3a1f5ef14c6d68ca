// The entry of a worker thread.

import { PROGRAMS } from "./library/programs.ts";
import { serveWorker } from "./runner/local/worker-main.ts";

serveWorker(PROGRAMS);
