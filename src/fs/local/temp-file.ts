import { closeSync, type DisposableTempDir, mkdtempDisposableSync, openSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../errors/errors.ts";
import { PRIVATE_FILE } from "../permissions.ts";
import { writeFully } from "./descriptor.ts";

/** A suffix for temporary names. They are created exclusively, so it need not be unpredictable. */
export function uniqueSuffix(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
}

/** Creates a folder that only its owner can access. Disposing of it removes it and its contents. */
export function makeTempFolder(parent: string): DisposableTempDir {
  return attempt(`create a folder in ${parent} (--temp-dir)`, () => mkdtempDisposableSync(join(parent, "mrjoin-")));
}

/** A file that is unlinked on creation, so no other process can open it and it is freed however this one ends. */
export class TempFile implements Disposable {
  /** Its descriptor. */
  readonly id: number;
  size = 0;
  private readonly name: string;

  constructor(folder: string) {
    this.name = `a temporary file in ${folder} (--temp-dir)`;
    const path = join(folder, `mrjoin-${uniqueSuffix()}`);
    this.id = attempt(`create ${this.name}`, () => openSync(path, "wx+", PRIVATE_FILE));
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
