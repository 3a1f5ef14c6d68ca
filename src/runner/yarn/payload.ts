import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import manifest from "../../../package.json" with { type: "json" };
import { BUILD_FOLDER } from "../../engine/package-files.ts";
import { type ContainerSpec, SPEC_FILE } from "./container-spec.ts";

const OWN_FILES = ["bundle.cjs", "index.js", "worker.cjs"];
const CLIENT_ONLY = ["@napi-rs/xattr", "@types/node", "esbuild", "log-update", "minimatch"];

/** The contents of the files that a container needs, by path: this package, and one bundle for each library. */
export async function engineFiles(): Promise<Record<string, string>> {
  const libraries = Object.keys(manifest.dependencies).filter((name) => !CLIENT_ONLY.includes(name));
  const { outputFiles } = await build({
    entryPoints: Object.fromEntries(libraries.map((name) => [`${name}/index`, name])),
    absWorkingDir: fileURLToPath(BUILD_FOLDER),
    outdir: "libraries",
    write: false,
    bundle: true,
    platform: "node",
    logLevel: "silent",
  });
  return Object.fromEntries([
    ...OWN_FILES.map((name) => [name, readFileSync(new URL(name, BUILD_FOLDER), "utf8")]),
    ...outputFiles.map(({ path, text }) => [`node_modules/${basename(dirname(path))}/index.js`, text]),
  ]);
}

/** A script that unpacks the engine and starts it. It is a single file because YARN downloads each file separately. */
export function taskScript(engine: Record<string, string>, spec: ContainerSpec): string {
  const files = { ...engine, "package.json": '{"type":"module"}', [SPEC_FILE]: JSON.stringify(spec) };
  return `import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
for (const [name, text] of Object.entries(${JSON.stringify(files)})) {
  mkdirSync(dirname("engine/" + name), { recursive: true });
  writeFileSync("engine/" + name, text);
}
createRequire(resolve("engine/index.js"))("./bundle.cjs").container();
`;
}
