import { outputFormatOf } from "../../format/output-names.ts";
import type { TableSpec } from "../../format/table-output.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import type { JoinOptions } from "../options.ts";

export const UNMATCHED_OUTPUTS = ["unmatchedLeft", "unmatchedRight"] as const;
export const BAD_ROWS_OUTPUT = "badRows";

export type OutputFormats = Record<string, Partial<Pick<TableSpec, "format" | "codec">>>;

/** What the options say of the format of each output that holds rows. It throws for a format that is not written. */
export function outputFormatsOf(options: JoinOptions): OutputFormats {
  const nameOf = (place: unknown): string => (typeof place === "string" ? place : "");
  const formats = { [MAIN_OUTPUT]: outputFormatOf(nameOf(options.output), options.outputFormat) };
  const others = ([...UNMATCHED_OUTPUTS, BAD_ROWS_OUTPUT] as const).filter((output) => options[output]);
  return {
    ...formats,
    ...Object.fromEntries(others.map((output) => [output, outputFormatOf(nameOf(options[output]))])),
  };
}
