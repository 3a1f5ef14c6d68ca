import { closeSync, type DisposableTempDir, mkdtempDisposableSync, openSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../errors/errors.ts";
import { writeFully } from "./descriptor.ts";

export const OWNER_ONLY = 0o600;

/** Names made with it are created exclusively, so it need only be unlikely to repeat, not secret. */
export function uniqueSuffix(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
}

/** A folder that only its owner can enter. Disposing of it removes it with all that it holds. */
export function makeTempFolder(parent: string): DisposableTempDir {
  return attempt(`create a folder in ${parent} (--temp-dir)`, () => mkdtempDisposableSync(join(parent, "mrjoin-")));
}

/** A file without a name: nobody else can open it, and it is removed however the process ends. */
export class TempFile implements Disposable {
  /** Its descriptor. */
  readonly id: number;
  size = 0;
  private readonly name: string;

  constructor(folder: string) {
    this.name = `a temporary file in ${folder} (--temp-dir)`;
    const path = join(folder, `mrjoin-${uniqueSuffix()}`);
    this.id = attempt(`create ${this.name}`, () => openSync(path, "wx+", OWNER_ONLY));
    unlinkSync(path);
  }

  append(bytes: Uint8Array): void {
    writeFully(this.name, this.id, bytes, this.size);
    this.size += bytes.length;
  }

  [Symbol.dispose](): void {
    closeSync(this.id);
  }
}
