import { readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import manifest from "../../../package.json" with { type: "json" };
import { BUILD_FOLDER } from "../../engine/package-files.ts";
import { type ContainerSpec, SPEC_FILE } from "./container-spec.ts";

const CLIENT_ONLY = ["@types/node", "commander", "esbuild", "log-update", "minimatch"];

/** What a container needs of this package, with one file for each library, by their paths. */
export async function engineFiles(): Promise<Record<string, string>> {
  const home = fileURLToPath(BUILD_FOLDER);
  const libraries = Object.keys(manifest.dependencies).filter((name) => !CLIENT_ONLY.includes(name));
  const { outputFiles } = await build({
    entryPoints: Object.fromEntries(libraries.map((name) => [`node_modules/${name}/index`, name])),
    absWorkingDir: home,
    outdir: ".",
    write: false,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    logLevel: "silent",
  });
  const modules = readdirSync(home).filter((name) => name.endsWith(".js"));
  return Object.fromEntries([
    ...modules.map((name) => [name, readFileSync(new URL(name, BUILD_FOLDER), "utf8")]),
    ...outputFiles.map(({ path, text }) => [relative(home, path).replaceAll("\\", "/"), text]),
  ]);
}

/** A script that unpacks the engine and starts it. It is one file, since each costs YARN a download of its own. */
export function taskScript(engine: Record<string, string>, spec: ContainerSpec): string {
  const files = { ...engine, "package.json": '{"type":"module"}', [SPEC_FILE]: JSON.stringify(spec) };
  return `import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
for (const [name, text] of Object.entries(${JSON.stringify(files)})) {
  mkdirSync(dirname("engine/" + name), { recursive: true });
  writeFileSync("engine/" + name, text);
}
await import(pathToFileURL("engine/container.js"));
`;
}
