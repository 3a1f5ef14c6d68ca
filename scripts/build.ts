// Compiles the kernel to WebAssembly, then bundles the package into dist/.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildKernel } from "./build-kernel.ts";
import { withOwnClassNames } from "./class-names.ts";

buildKernel();

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (/\.(c?js|cache)$/.test(name)) rmSync(`dist/${name}`);
// Code that the source imports with `import()` gets a file of its own, which only the runs that need it load.
const { outputFiles } = await build({
  entryPoints: {
    index: "src/index.ts",
    cli: "src/cli/main.ts",
    worker: "src/worker.ts",
    container: "src/container.ts",
  },
  outdir: "dist",
  write: false,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node26",
  packages: "external",
  alias: { "#kernel-binary": "./build/kernel-binary.js" },
  // Puts the values of constants into the hot loops that use them.
  minifySyntax: true,
});
for (const { path, text } of outputFiles) writeFileSync(path, withOwnClassNames(text));
writeFileSync("dist/cli.cjs", '#!/usr/bin/env node\nrequire("./cli.js");\n', { mode: 0o755 });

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
