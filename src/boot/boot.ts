// Loads the engine. Start-up is most of a small join's time, and every thread pays it again.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cachedScript } from "./code-cache.ts";

/** Stands in for a module until it is used. The engine imports all that any run needs, and most need little. */
function requireLazily(name: string): unknown {
  let loaded: (...args: unknown[]) => unknown;
  const load = (): typeof loaded => {
    loaded ??= module.require(name);
    return loaded;
  };
  return new Proxy(() => {}, { get: (_, key) => Reflect.get(load(), key), apply: (_, _this, args) => load()(...args) });
}

const file = join(__dirname, "engine.cjs");
const url = pathToFileURL(file).href;
// scripts/build.ts wraps the engine in a function of these three.
cachedScript(file, url).runInThisContext()(module, requireLazily, url);
