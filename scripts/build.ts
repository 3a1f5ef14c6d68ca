// Compiles the kernel to WebAssembly, then bundles the package into dist/.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { buildKernel } from "./build-kernel.ts";
import { withOwnClassNames } from "./class-names.ts";
import { lazyImports } from "./lazy-imports.ts";

const ENTRIES = {
  index: "src/index.ts",
  cli: "src/cli/main.ts",
  worker: "src/worker.ts",
  container: "src/container.ts",
};

// Commander is in the bundle because loading it as ES modules takes a sixth of a small join's time. The others are
// because tasks use them, and a container has no installed packages.
const LICENCES = ["commander", "hyparquet", "hyparquet-writer"].map(
  (name) => `/*! Includes ${name}:\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`,
);
const BUNDLE_START = `${LICENCES.join("\n")}
"use strict";
const bundleUrl = require("node:url").pathToFileURL(__filename).href;`;

// Only `join` uses the compile cache, since it runs no user code. The cache is in the user's own folder.
const COMMAND = `#!/usr/bin/env node
if (process.argv[2] === "join") {
  const caches = process.env.XDG_CACHE_HOME || (process.env.HOME && process.env.HOME + "/.cache") || process.env.LOCALAPPDATA;
  if (caches) {
    require("node:module").enableCompileCache(caches + "/mrjoin/compiled");
    require("node:worker_threads").setEnvironmentData("mrjoin compile cache", caches + "/mrjoin/compiled");
  }
}
require("./bundle.cjs").cli();
`;

// A thread does not inherit the cache.
const WORKER = `const compileCache = require("node:worker_threads").getEnvironmentData("mrjoin compile cache");
if (compileCache) require("node:module").enableCompileCache(compileCache);
require("./bundle.cjs").worker();
`;

buildKernel();

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (/\.(c?js|cache)$/.test(name)) rmSync(`dist/${name}`);
// Start-up is most of a small join's time, and every thread pays it. Node loads one CommonJS file much faster than
// many ES modules, and esbuild runs a module of the bundle only when an entry or an `import()` first needs it.
const entries = Object.entries(ENTRIES).map(([name, path]) => `exports.${name} = () => require("./${path}");`);
const { outputFiles } = await build({
  stdin: { contents: entries.join("\n"), resolveDir: "." },
  write: false,
  bundle: true,
  platform: "node",
  target: "node26",
  external: Object.keys(manifest.dependencies),
  plugins: [lazyImports],
  alias: { "#kernel-binary": "./build/kernel-binary.js" },
  // Puts the values of constants into the hot loops that use them.
  minifySyntax: true,
  // Leaves a quarter less to parse. Lines stay short, since Node prints the line of an uncaught error.
  minifyWhitespace: true,
  lineLimit: 120,
  // A field that is first defined as undefined makes objects slower to create and to read: jobs by up to a tenth.
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: false } },
  banner: { js: BUNDLE_START },
  define: { "import.meta.url": "bundleUrl" },
});
writeFileSync("dist/bundle.cjs", withOwnClassNames(outputFiles[0].text));
writeFileSync("dist/cli.cjs", COMMAND, { mode: 0o755 });
writeFileSync("dist/worker.cjs", WORKER);
const names = Object.keys(await import("../src/index.ts")).join(", ");
const api = `export const { ${names} } = createRequire(import.meta.url)("./bundle.cjs").index();`;
writeFileSync("dist/index.js", `import { createRequire } from "node:module";\n${api}\n`);

// The script and styles of the report page, with the licence notices of the chart library and its renderer.
const notices = ["echarts/NOTICE", "zrender/LICENSE"].map((file) => readFileSync(`node_modules/${file}`, "utf8"));
await build({
  entryPoints: ["src/report/browser/main.ts", "src/report/browser/style.css"],
  outdir: "dist/report",
  bundle: true,
  minify: true,
  target: "es2022",
  banner: { js: `/*! Under https://www.apache.org/licenses/LICENSE-2.0:\n${notices.join("\n")}*/` },
});
