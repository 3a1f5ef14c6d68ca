// The entry of a container's Node process.

import { PROGRAMS } from "./library/programs.ts";
import { serveContainer } from "./runner/yarn/container/main.ts";

void serveContainer(PROGRAMS);
