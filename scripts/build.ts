// Compiles the kernel to WebAssembly, then bundles the package into dist/.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";
import { build, type Plugin } from "esbuild";
import { withOwnClassNames } from "../src/runner/yarn/class-names.ts";

/** Node 20 does not inline WebAssembly calls, and the kernel's loops are built from small functions. */
const INLINE_UP_TO_NODES = 160;

async function compileKernel(): Promise<Uint8Array> {
  let binary: Uint8Array = new Uint8Array();
  const flags =
    "--outFile kernel.wasm -O3 --enable simd --runtime stub --noAssert --importMemory --debug --use abort= --disableWarning";
  const { error, stderr } = await asc.main(["src/kernel/assembly/index.ts", ...flags.split(" ")], {
    writeFile: (_name, contents) => {
      binary = contents as Uint8Array;
    },
  });
  if (error) throw new Error(stderr.toString());
  const module = binaryen.readBinary(binary);
  module.setFeatures(binaryen.Features.All);
  binaryen.setDebugInfo(true);
  binaryen.setAlwaysInlineMaxSize(INLINE_UP_TO_NODES);
  // Lets a constant below 1024 that is added to an address become the offset of its load or store. The two differ
  // only if the sum wraps around to low memory, which none does. Low memory is in use, but no other pass asks.
  binaryen.setLowMemoryUnused(true);
  module.runPasses(["inlining-optimizing", "optimize-added-constants-propagate"]);
  return module.emitBinary();
}

const JOIN_CODE = ["launch/join/run-join", "report/progress-line", "report/join-summary", "job/configuration"];
const JOB_CODE = ["index", "launch/job/run-job", "launch/job/bundle", "launch/join/join-rows"];
/** The entries that a join from the command line loads. */
const JOIN_ENTRIES = /src.(cli.main|runner.local.worker|join.program)\.ts$/;

/**
 * esbuild makes a chunk for each set of entries that share code, and Node takes over a millisecond to load each.
 * So every entry is made to reach all of the join's code, and all but the join's own all of a job's: two chunks.
 */
const fewChunks: Plugin = {
  name: "few-chunks",
  setup(build) {
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "entry-point" || kind === "dynamic-import"
        ? { path: relative(".", resolve(resolveDir, path)), namespace: "entry" }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "entry" }, ({ path }) => {
      const hashbang = readFileSync(path, "utf8").match(/^#!.*/) ?? "";
      const imports = [...JOIN_CODE, ...(JOIN_ENTRIES.test(path) ? [] : JOB_CODE)].map(
        (name) => `import "./src/${name}.ts";`,
      );
      return {
        contents: [hashbang, ...imports, `export * from ${JSON.stringify(resolve(path))};`].join("\n"),
        resolveDir: ".",
      };
    });
  },
};

mkdirSync("build", { recursive: true });
const kernel = Buffer.from(await compileKernel()).toString("base64");
writeFileSync("build/kernel-binary.js", `export default "${kernel}";\n`);

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (name.endsWith(".js")) rmSync(`dist/${name}`);
await build({
  entryPoints: {
    index: "src/index.ts",
    cli: "src/cli/main.ts",
    worker: "src/runner/local/worker.ts",
    "join-program": "src/join/program.ts",
    container: "src/runner/yarn/container/main.ts",
    "job-program": "src/launch/job/job-program.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  plugins: [fewChunks],
  // Puts the values of constants into the hot loops that use them.
  minifySyntax: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  alias: { "#kernel-binary": "./build/kernel-binary.js" },
});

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

for (const name of readdirSync("dist").filter((name) => name.endsWith(".js"))) {
  writeFileSync(`dist/${name}`, withOwnClassNames(readFileSync(`dist/${name}`, "utf8")));
}
