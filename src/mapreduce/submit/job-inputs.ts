import type { InputFile } from "../../format/file-format.ts";
import type { SeekableFile } from "../../format/input-opener.ts";
import { ReadBuffers, type RecordLimit } from "../../format/read-buffers.ts";
import { openFile } from "../../fs/file-ref.ts";
import { Kernel } from "../../kernel/kernel.ts";
import type { JobDefinition } from "../api/definition.ts";

/** Finds the layout of every file of a job's inputs. `open` gets a path, and its format's encoding if it has one. */
export async function inspectInputs(
  { inputs, inputFormat }: JobDefinition,
  limit: RecordLimit,
  open: (path: string, encoding?: string) => Promise<SeekableFile[]>,
): Promise<InputFile[]> {
  const buffers = new ReadBuffers(new Kernel(), limit);
  const files: InputFile[] = [];
  for (const [input, { path, format = inputFormat }] of inputs.entries()) {
    for (const { ref, encoding } of await open(path, format.options.encoding)) {
      using file = await openFile(ref);
      const found = await format.inspect(file, buffers, encoding);
      // Every thread gets a copy of the layouts, so files that are alike share one.
      const previous = files.at(-1)?.layout;
      const layout = previous && JSON.stringify(previous) === JSON.stringify(found) ? previous : found;
      files.push({ ref, layout, input });
    }
  }
  return files;
}
