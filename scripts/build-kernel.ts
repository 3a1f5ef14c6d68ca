// Compiles the kernel to WebAssembly, as the module that `#kernel-binary` names.
import { execFileSync } from "node:child_process";
import { appendFileSync, globSync, mkdirSync, readFileSync } from "node:fs";
import binaryen from "assemblyscript/binaryen";

const COMPILER = "node_modules/assemblyscript/bin/asc.js";
const FLAGS = "-O3 --enable simd --runtime stub --noAssert --importMemory --debug --use abort= --disableWarning";
/** Writes the bindings to build/kernel-binary.js and .d.ts. The binary is then appended to the first. */
const BINDINGS = "./scripts/kernel-bindings.ts";
/** The kernel's loops are built from small functions. Inlining them here is faster than leaving that to V8. */
const INLINE_UP_TO_NODES = 160;

export function buildKernel(): void {
  mkdirSync("build", { recursive: true });
  const files = [
    ...globSync("src/kernel/*/index.ts").sort(),
    "--outFile",
    "build/kernel.wasm",
    "--transform",
    BINDINGS,
  ];
  execFileSync(process.execPath, [COMPILER, ...files, ...FLAGS.split(" ")], { stdio: "inherit" });
  const module = binaryen.readBinary(readFileSync("build/kernel.wasm"));
  module.setFeatures(binaryen.Features.All);
  binaryen.setDebugInfo(true);
  binaryen.setAlwaysInlineMaxSize(INLINE_UP_TO_NODES);
  // Lets a constant below 1024 that is added to an address become the offset of its load or store. The two differ
  // only if the sum wraps around to low memory, which none does. Low memory is in use, but no other pass reads this flag.
  binaryen.setLowMemoryUnused(true);
  module.runPasses(["inlining-optimizing", "optimize-added-constants-propagate"]);
  const base64 = Buffer.from(module.emitBinary()).toString("base64");
  appendFileSync("build/kernel-binary.js", `export const binary = "${base64}";\n`);
}
