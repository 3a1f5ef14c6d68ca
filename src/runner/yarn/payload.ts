import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { build } from "esbuild";
import manifest from "../../../package.json" with { type: "json" };
import type { ContainerSpec } from "./container-spec.ts";

/** The folder of this package's built modules. */
export const HOME = new URL(".", import.meta.url).href;

const OWN_FILES = ["boot.cjs", "engine.cjs", "import-module.cjs", "index.js", "worker.cjs"];
const CLIENT_ONLY = ["@types/node", "commander", "esbuild", "log-update"];

/** What a container needs of this package, with a file for each library, by their paths. */
export async function engineFiles(): Promise<Record<string, string>> {
  const libraries = Object.keys(manifest.dependencies).filter((name) => !CLIENT_ONLY.includes(name));
  const { resolve } = createRequire(HOME);
  const { outputFiles } = await build({
    entryPoints: Object.fromEntries(libraries.map((name) => [name, resolve(name)])),
    outdir: "libraries",
    write: false,
    bundle: true,
    platform: "node",
    logLevel: "silent",
  });
  return Object.fromEntries([
    ...OWN_FILES.map((name) => [name, readFileSync(new URL(name, HOME), "utf8")]),
    ...outputFiles.map(({ path, text }) => [`node_modules/${basename(path)}`, text]),
  ]);
}

/** A script that unpacks the engine and starts it. It is one file, since each costs YARN a download of its own. */
export function taskScript(engine: Record<string, string>, spec: ContainerSpec): string {
  const files = { ...engine, "package.json": '{"type":"module"}', "spec.json": JSON.stringify(spec) };
  return `import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
mkdirSync("engine/node_modules", { recursive: true });
for (const [name, text] of Object.entries(${JSON.stringify(files)})) writeFileSync("engine/" + name, text);
await createRequire(resolve("engine/index.js"))("./boot.cjs").loadEngine().runContainer();
`;
}
