import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { CodecName } from "../../format/compress.ts";
import type { OutputFormat } from "../../format/record-formats.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import type { Configuration } from "./configuration.ts";
import type { JobDefinition } from "./definition.ts";
import { Setting } from "./settings.ts";

// Each codec is the name of Hadoop's class, as its setting takes it.
export const GzipCodec = "org.apache.hadoop.io.compress.GzipCodec";
export const ZStandardCodec = "org.apache.hadoop.io.compress.ZStandardCodec";
export type CompressionCodec = typeof GzipCodec | typeof ZStandardCodec;

const CODEC_NAMES = new Map<string, CodecName>([
  [GzipCodec, "gzip"],
  [ZStandardCodec, "zstd"],
]);

/** The format of each of a job's outputs, unless it has the default. */
export function formatsOf({ namedOutputs, outputFormat }: JobDefinition): Map<string, OutputFormat | undefined> {
  return new Map(namedOutputs).set(MAIN_OUTPUT, outputFormat);
}

export function partExtensions(definition: JobDefinition): Record<string, string> {
  return Object.fromEntries([...formatsOf(definition)].map(([name, format]) => [name, format?.partExtension ?? ""]));
}

/** The codec of each of a job's outputs that is compressed. A binary format compresses its own data. */
export function outputCodecs(definition: JobDefinition, conf: Configuration): Record<string, CodecName> {
  if (!conf.getBoolean(Setting.compress, false)) return {};
  const className = conf.get(Setting.codec, GzipCodec).trim();
  const codec = CODEC_NAMES.get(className);
  if (!codec) throw new UsageError(`${Setting.codec} takes ${GzipCodec} or ${ZStandardCodec}, not ${quote(className)}`);
  return Object.fromEntries(
    [...formatsOf(definition)].filter(([, format]) => !format?.isBinary).map(([name]) => [name, codec]),
  );
}
