import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { Brief } from "./brief.ts";
import { withOwnClassNames } from "./class-names.ts";

/** The folder of this package's built modules. */
export const HOME = new URL(".", import.meta.url).href;

/** Lets bundled CommonJS packages load Node's own modules. */
const REQUIRE =
  'import { createRequire as $createRequire } from "node:module"; const require = $createRequire(import.meta.url);';

/** This package's modules that a container needs, with the libraries that they use, by file name. */
export async function bundleEngine(programModule: string | undefined): Promise<Record<string, string>> {
  const { build } = await import("esbuild");
  const entries = ["container.js", "worker.js", "index.js", ...(programModule ? [programModule] : [])];
  const { outputFiles } = await build({
    entryPoints: entries.map((entry) => fileURLToPath(new URL(entry, HOME))),
    outdir: "engine",
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: ["esbuild"],
    banner: { js: REQUIRE },
    logLevel: "silent",
  });
  return Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), withOwnClassNames(text)]));
}

/** A script that unpacks the engine and starts it. It is one file, since each costs YARN a download of its own. */
export function taskScript(engine: Record<string, string>, brief: Brief): string {
  const files = { ...engine, "package.json": '{"type":"module"}', "brief.json": JSON.stringify(brief) };
  return `import { mkdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
mkdirSync("engine");
for (const [name, text] of Object.entries(${JSON.stringify(files)})) writeFileSync("engine/" + name, text);
await import(pathToFileURL("engine/container.js"));
`;
}
