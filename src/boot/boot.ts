// Loads the engine. Start-up is most of a small join's time, and every thread pays it again.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runInThisContext, Script } from "node:vm";
import { CodeCache } from "./code-cache.ts";

/** Node has these loaded, and tasks call them too often to go through a stand-in. */
const ALWAYS_LOADED = ["node:fs", "node:buffer"];

/** Stands in for a module until it is used. The engine imports all that any run needs, and most need little. */
function requireLazily(name: string): unknown {
  if (ALWAYS_LOADED.includes(name)) return module.require(name);
  let loaded: (...args: unknown[]) => unknown;
  const load = (): typeof loaded => {
    loaded ??= module.require(name);
    return loaded;
  };
  return new Proxy(() => {}, { get: (_, key) => Reflect.get(load(), key), apply: (_, _this, args) => load()(...args) });
}

/** What scripts/build.ts wraps the engine in. */
type Wrapper = (module: { exports?: unknown }, require: (name: string) => unknown, url: string) => void;

const FILE = join(__dirname, "engine.cjs");
const FILE_URL = pathToFileURL(FILE).href;
const engine: { exports?: unknown } = {};

function evaluate(mayWriteCache: boolean): Wrapper {
  const source = readFileSync(FILE, "utf8");
  // Jest runs modules in a realm of their own. The engine must share it, or `instanceof Error` would fail.
  // biome-ignore lint/security/noGlobalEval: nothing else runs code in the caller's realm
  if (runInThisContext("Object") !== Object) return globalThis.eval(`${source}//# sourceURL=${FILE_URL}`);
  const cache = new CodeCache(FILE, FILE_URL, source);
  const cached = cache.read();
  // Making the cache takes 5 MB, which the least `--memory` cannot spare.
  if (!cached && mayWriteCache && !process.argv.some((word) => word.startsWith("--memory"))) cache.write();
  return (cached ?? new Script(source, { filename: FILE_URL })).runInThisContext();
}

/** The exports of engine.ts. Workers and containers leave making the cache to the process that starts them. */
export function loadEngine({ mayWriteCache = false } = {}): unknown {
  if (!engine.exports) evaluate(mayWriteCache)(engine, requireLazily, FILE_URL);
  return engine.exports;
}
