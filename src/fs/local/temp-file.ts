import { closeSync, mkdtempSync, openSync, unlinkSync, writeSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../errors/errors.ts";

export const OWNER_ONLY = 0o600;

/** Names made with it are created exclusively, so it need only be unlikely to repeat, not secret. */
export function uniqueSuffix(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
}

/** Writes all of `bytes` at `position`, or at the file's own position if that is null. */
export function writeFully(name: string, fd: number, bytes: Uint8Array, position: number | null): void {
  for (let done = 0; done < bytes.length; ) {
    const at = position === null ? null : position + done;
    done += attempt(`write ${name}`, () => writeSync(fd, bytes, done, bytes.length - done, at));
  }
}

/** A folder that only its owner can enter, for the caller to remove. */
export function makeTempFolder(parent: string): string {
  return attempt(`create a folder in ${parent} (--temp-dir)`, () => mkdtempSync(join(parent, "mrjoin-")));
}

/** A file without a name: nobody else can open it, and it goes with the process however that ends. */
export class TempFile {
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

  close(): void {
    closeSync(this.id);
  }
}
