import { JOB_REMEDIES } from "../../format/input-formats.ts";
import type { OpenedFile } from "../../format/input-opener.ts";
import type { InputFile, RecordLimit } from "../../format/layout.ts";
import { textLayout } from "../../format/text/text-layout.ts";
import { RowReader } from "../../format/text/text-reader.ts";
import { withSource } from "../../fs/source.ts";
import { Kernel } from "../../kernel/kernel.ts";
import type { JobDefinition } from "../api/definition.ts";

/** Finds the layout of every file of a job's inputs. `open` gets a path, and its format's encoding if it has one. */
export async function layOutInputs(
  { inputs, inputFormat }: JobDefinition,
  limit: RecordLimit,
  open: (path: string, encoding?: string) => Promise<OpenedFile[]>,
): Promise<InputFile[]> {
  const reader = new RowReader(new Kernel(), limit);
  const files: InputFile[] = [];
  for (const [input, { path, format = inputFormat }] of inputs.entries()) {
    for (const { ref, encoding } of await open(path, format.options.encoding)) {
      const layout = await withSource(ref, async (source) =>
        format.layout(reader, source, await textLayout(source, encoding, JOB_REMEDIES)),
      );
      files.push({ ref, layout, input });
    }
  }
  return files;
}
