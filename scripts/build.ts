// Compiles the kernel to WebAssembly, then bundles the package into dist/.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import { buildKernel } from "./build-kernel.ts";
import { withOwnClassNames } from "./class-names.ts";

/** Leaves that file out of the engine, to be built on its own. */
const importModuleApart: Plugin = {
  name: "import-module-apart",
  setup: (build) =>
    build.onResolve({ filter: /import-module\.ts$/ }, () => ({ path: "./import-module.cjs", external: true })),
};

/** Every entry loads the one engine through boot.cjs. Only the library's is an ES module, whose loader takes time. */
function writeEntries(apiNames: string[]): void {
  const engine = '("./boot.cjs").loadEngine({ mayWriteCache: true })';
  writeFileSync("dist/cli.cjs", `#!/usr/bin/env node\nrequire${engine}.runCommand();\n`, { mode: 0o755 });
  const api = `export const { ${apiNames.join(", ")} } = createRequire(import.meta.url)${engine}.api;`;
  writeFileSync("dist/index.js", `import { createRequire } from "node:module";\n${api}\n`);
  writeFileSync("dist/worker.cjs", 'require("./boot.cjs").loadEngine().runWorker();\n');
}

buildKernel();

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (/\.(c?js|cache)$/.test(name)) rmSync(`dist/${name}`);
const FOR_NODE = {
  bundle: true,
  platform: "node",
  target: "node26",
  packages: "external",
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
} as const;
await build({ ...FOR_NODE, entryPoints: { boot: "src/boot/boot.ts", "import-module": "src/fs/import-module.ts" } });
await build({
  ...FOR_NODE,
  entryPoints: ["src/engine.ts"],
  plugins: [importModuleApart],
  alias: { "#kernel-binary": "./build/kernel-binary.js" },
  // Puts the values of constants into the hot loops that use them.
  minifySyntax: true,
  banner: { js: '(function (module, require, engineUrl) {\n"use strict";' },
  footer: { js: "})" },
  define: { "import.meta.url": "engineUrl" },
});
writeFileSync("dist/engine.cjs", withOwnClassNames(readFileSync("dist/engine.cjs", "utf8")));
writeEntries(Object.keys(await import("../src/index.ts")));

// What a report's page carries, with the notices of the chart library and of its renderer.
const notices = ["echarts/NOTICE", "zrender/LICENSE"].map((file) => readFileSync(`node_modules/${file}`, "utf8"));
await build({
  entryPoints: ["src/report/browser/main.ts", "src/report/browser/style.css"],
  outdir: "dist/report",
  bundle: true,
  minify: true,
  target: "es2022",
  banner: { js: `/*! Under https://www.apache.org/licenses/LICENSE-2.0:\n${notices.join("\n")}*/` },
});
