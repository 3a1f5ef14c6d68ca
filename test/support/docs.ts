import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./files.ts";

export const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

/** The listing that starts with a comment giving its file name. */
export const listing = (page, name) => read(page).split(`\`\`\`ts\n// ${name}\n`)[1].split("```")[0];
