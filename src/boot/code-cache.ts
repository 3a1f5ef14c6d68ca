// Keeps V8's bytecode for a script beside it, as Python does. Node's own compile cache needs Node 22.
//
//   | the script's URL | line feed | its time of change | line feed | bytecode |
//
// V8 notices neither a moved script, nor a new one of the same length, nor every change of Node.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cachedDataVersionTag, setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** Without a cache only time is lost, so no failure to read or write one counts. */
function unlessItFails<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

export class CodeCache {
  private readonly path: string;
  private readonly head: Buffer;
  private readonly url: string;
  private readonly source: string;

  constructor(file: string, url: string, source: string) {
    this.url = url;
    this.source = source;
    this.path = `${file}-${process.version}-${process.platform}-${cachedDataVersionTag()}.cache`;
    this.head = Buffer.from(`${url}\n${statSync(file).mtimeMs}\n`);
  }

  /** The script, if the cache holds it. */
  read(): Script | undefined {
    const { head } = this;
    const bytes = unlessItFails(() => readFileSync(this.path));
    if (!bytes?.subarray(0, head.length).equals(head)) return undefined;
    const script = new Script(this.source, { filename: this.url, cachedData: bytes.subarray(head.length) });
    return script.cachedDataRejected ? undefined : script;
  }

  write(): void {
    const partial = `${this.path}-${process.pid}.cache`;
    unlessItFails(() => {
      // First, since compiling for a read-only folder would waste time on every run.
      writeFileSync(partial, this.head, { flag: "wx" });
      // V8 trusts the bytecode, so a power cut must not leave holes in it.
      writeFileSync(partial, this.compileWhole(), { flag: "a", flush: true });
      renameSync(partial, this.path);
    });
    unlessItFails(() => rmSync(partial, { force: true }));
  }

  /** V8 otherwise compiles a function when it is first called, and the cache would hold none. */
  private compileWhole(): Buffer {
    setFlagsFromString("--no-lazy");
    const script = new Script(this.source, { filename: this.url });
    setFlagsFromString("--lazy");
    return script.createCachedData();
  }
}
