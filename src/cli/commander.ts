import { createRequire } from "node:module";

// Importing a CommonJS package makes Node scan it for exports first, which takes longer than a small join.
export const { Command, CommanderError, Option }: typeof import("commander") = createRequire(import.meta.url)(
  "commander",
);
