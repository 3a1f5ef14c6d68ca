// Keeps V8's bytecode for a script beside it, as Python does. Node's own compile cache needs Node 22.
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cachedDataVersionTag, setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** V8 notices neither a new source of the same length nor every change of Node, so the name must. */
function cachePath(file: string): string {
  return `${file}-${statSync(file).mtimeMs}-${process.version}-${process.platform}-${cachedDataVersionTag()}.cache`;
}

/** V8 otherwise compiles a function when it is first called, and the cache would hold none. */
function compileWhole(source: string, filename: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** Where the folder cannot be written, there is no cache, and only time is lost. */
function writeCache(path: string, compile: () => Buffer): void {
  const partial = `${path}-${process.pid}.cache`;
  try {
    writeFileSync(partial, "", { flag: "wx" });
  } catch {
    return;
  }
  try {
    writeFileSync(partial, compile());
    renameSync(partial, path);
  } catch {
    rmSync(partial, { force: true });
  }
}

/** `filename` is what stack traces show. */
export function cachedScript(file: string, filename: string): Script {
  const source = readFileSync(file, "utf8");
  const path = cachePath(file);
  if (existsSync(path)) return new Script(source, { filename, cachedData: readFileSync(path) });
  writeCache(path, () => compileWhole(source, filename));
  return new Script(source, { filename });
}
