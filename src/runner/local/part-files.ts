import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Schedule } from "../../engine/program.ts";
import { attempt } from "../../errors/errors.ts";
import { CODECS, type CodecName, compressBlock } from "../../format/compress.ts";
import { writeFully } from "../../fs/local/descriptor.ts";
import { partName } from "../../fs/output-committer.ts";

/** The hidden folder that tasks write to, and the name that messages give it. */
export interface PartsTarget {
  staging: string;
  name: string;
}

/** One task's files in the output folder. */
export class PartFiles {
  private readonly open = new Map<string, number>();
  private readonly target: PartsTarget;
  private readonly isMap: boolean;
  private readonly task: number;
  private readonly extensions: Map<string, string>;
  private readonly codecs: Map<string, CodecName>;

  constructor(target: PartsTarget, isMap: boolean, task: number, { codecs = {}, extensions = {} }: Schedule) {
    this.target = target;
    this.isMap = isMap;
    this.task = task;
    this.extensions = new Map(Object.entries(extensions));
    this.codecs = new Map(Object.entries(codecs));
  }

  write(output: string, bytes: Uint8Array): void {
    const { staging, name } = this.target;
    const codec = this.codecs.get(output);
    const extension = (this.extensions.get(output) ?? "") + (codec ? CODECS[codec].extension : "");
    const path = join(staging, partName(output, this.isMap, this.task) + extension);
    const fd = this.open.get(output) ?? attempt(`write ${name}`, () => openSync(path, "wx"));
    this.open.set(output, fd);
    writeFully(name, fd, codec ? compressBlock(codec, bytes) : bytes, null);
  }

  close(): void {
    for (const fd of this.open.values()) attempt(`write ${this.target.name}`, () => closeSync(fd));
  }
}
