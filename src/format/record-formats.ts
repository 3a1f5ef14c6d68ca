// The base classes of a job's formats, under Hadoop's names. They turn rows into keys and values, and back.

import type { OpenFile } from "../fs/file-ref.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import type { Layout } from "./file-format.ts";
import type { ReadBuffers } from "./read-buffers.ts";
import type { RowBatch } from "./row-batch.ts";

/** The settings that formats obey, unless an option of the format's own says otherwise. */
export const FormatSetting = {
  inputSeparator: "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
  outputSeparator: "mapreduce.output.textoutputformat.separator",
} as const;

/** A job's configuration, as formats see it. */
export interface FormatSettings {
  get(name: string, fallback: string): string;
}

/** Makes a mapper's key and value from a row. */
export interface RecordReader<K, V> {
  key(batch: RowBatch, row: number): K;
  value(batch: RowBatch, row: number): V;
}

export interface InputOptions {
  /** This input's encoding, where it is not the job's. */
  encoding?: string;
}

/** How an input's files are parsed into a mapper's keys and values. */
export abstract class InputFormat<K, V> {
  declare protected readonly yields: [K, V];
  readonly options: InputOptions;
  /** @internal The key in `INPUT_FORMATS` of the files that it reads. A file of another binary format is refused. */
  readonly fileFormat: string = "text";

  constructor(options: InputOptions = {}) {
    this.options = options;
  }

  /** @internal The layout names the `FileFormat` that reads the file's rows. */
  abstract inspect(file: OpenFile, buffers: ReadBuffers, encoding: NativeEncoding): Promise<Layout>;

  /** @internal */
  abstract createRecordReader(layout: Layout, settings: FormatSettings): RecordReader<K, V>;
}

/** Writes one part file. */
export interface RecordWriter {
  /** How many have been written. */
  readonly records: number;
  write(key: unknown, value: unknown): void;
  /** Writes what is still buffered, and whatever follows the last record. The task waits for it. */
  close(): void | Promise<void>;
}

/** How a job's final keys and values become bytes. */
export abstract class OutputFormat {
  /** @internal Its files are not text, so they are not compressed as a whole. */
  readonly isBinary: boolean = false;
  /** @internal Ends the names of its part files. */
  readonly partExtension: string = "";

  /** @internal Called in each thread before its first writer, which may hold about `blockBytes` of rows. */
  async prepare(_kernel: Kernel, _blockBytes: number): Promise<void> {}

  /** @internal `append` adds a batch of bytes to the part file, and does not keep them. */
  abstract createRecordWriter(
    append: (bytes: Uint8Array) => void,
    settings: FormatSettings,
    output: string,
  ): RecordWriter;
}
