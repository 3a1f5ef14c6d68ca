import { fstatSync, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFully } from "../../../fs/local/temp-file.ts";
import type { SharedTarget } from "../../local/ordered-writer.ts";

/** A container's share of outputs that all tasks write in their order: for each, a folder with one part file. */
export class SharedParts {
  readonly targets: (SharedTarget & { fd: number })[];
  private readonly folder: string;
  private readonly headers: Record<string, string>;

  constructor(folder: string, part: string, headers: Record<string, string>) {
    this.folder = folder;
    this.headers = headers;
    this.targets = Object.entries(headers).map(([output, header]) => {
      mkdirSync(join(folder, output));
      const name = join(folder, output, part);
      const fd = openSync(name, "wx");
      writeFully(name, fd, Buffer.from(header), null);
      return { output, name, fd, seekable: false };
    });
  }

  dropUnused(): void {
    for (const { output, fd } of this.targets) {
      if (fstatSync(fd).size === Buffer.byteLength(this.headers[output]))
        rmSync(join(this.folder, output), { recursive: true });
    }
  }
}
