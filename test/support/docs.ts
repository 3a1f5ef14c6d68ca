import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./files.ts";

export const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

/** The listing that starts with a comment giving its file name. */
export const listing = (page, name) => read(page).split(`\`\`\`ts\n// ${name}\n`)[1].split("```")[0];

export const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

/** The page's fenced blocks in `language`, which is "" for those that name none. */
export const blocksOf = (page, language) =>
  [...read(page).matchAll(/^```(\w*)\n(.*?)^```/gms)].filter(([, own]) => own === language).map(([, , code]) => code);
