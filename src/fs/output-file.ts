import { closeSync, fchmodSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { attempt } from "../errors/errors.ts";
import { realPath, siblingOf } from "./output-folder.ts";

/** A file that is written under a hidden name, and appears whole or not at all. */
export class OutputFile {
  readonly fd: number;
  private readonly target: string;
  private readonly staging: string;
  private isOpen = true;
  private isCommitted = false;
  private readonly path: string;

  constructor(path: string) {
    this.path = path;
    this.target = realPath(path);
    this.staging = siblingOf(this.target);
    // The new file is exactly as open to others as the one that it replaces.
    const mode = attempt(`write ${path}`, () => statSync(path, { throwIfNoEntry: false })?.mode);
    this.fd = attempt(`write ${path}`, () => openSync(this.staging, "wx", mode));
    if (mode !== undefined) fchmodSync(this.fd, mode);
  }

  commit(): void {
    attempt(`write ${this.path}`, () => {
      this.close();
      renameSync(this.staging, this.target);
    });
    this.isCommitted = true;
  }

  /** Does nothing after a commit. */
  discard(): void {
    this.close();
    // Even with nothing to remove, `rmSync` would take time to load.
    if (!this.isCommitted) rmSync(this.staging, { force: true });
  }

  private close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    closeSync(this.fd);
  }
}
