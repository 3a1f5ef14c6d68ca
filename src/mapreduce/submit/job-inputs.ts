import { isDeepStrictEqual } from "node:util";
import { DataError } from "../../errors/errors.ts";
import type { InputFile } from "../../format/file-format.ts";
import { assertSomeHeader, INPUT_FORMATS } from "../../format/formats.ts";
import { ReadBuffers, type RecordLimit } from "../../format/read-buffers.ts";
import { inspectOpened, type OpenOptions, type SeekableFile } from "../../format/seekable-file.ts";
import type { ClusterOptions } from "../../fs/file-system.ts";
import { resolvePath } from "../../fs/file-systems.ts";
import { identityOf, listDataFiles } from "../../fs/glob.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import { Kernel } from "../../kernel/kernel.ts";
import type { JobDefinition } from "../api/definition.ts";

/**
 * For each input, the names of the files to leave out: those that its folder or glob finds, and that another input
 * also gives to the same mapper in the same format. A file that an input names outright is never left out.
 */
export async function findRepeatedFiles(definition: JobDefinition, options: ClusterOptions): Promise<Set<string>[]> {
  const { inputs } = definition;
  const uses = inputs.map(({ format = definition.inputFormat, mapper = definition.mapper }) => [format, mapper]);
  const groups = Map.groupBy(inputs.keys(), (input) => uses.findIndex((use) => isDeepStrictEqual(use, uses[input])));
  const repeats = inputs.map(() => new Set<string>());
  async function filesOf(input: number) {
    if (inputs[input].path === "-") return [];
    const pattern = await resolvePath(inputs[input].path, options);
    return (await listDataFiles(pattern)).map((file) => ({
      input,
      name: String(pattern.at(file.path)),
      identity: JSON.stringify(pattern.fs.spec) + identityOf(pattern.fs, file),
      isNamed: file.path === pattern.path,
    }));
  }
  for (const group of groups.values().filter(({ length }) => length > 1)) {
    const files = (await inParallel(group, filesOf)).flat();
    const seen = new Set(files.filter(({ isNamed }) => isNamed).map(({ identity }) => identity));
    for (const { input, name, identity, isNamed } of files) {
      if (!isNamed && seen.has(identity)) repeats[input].add(name);
      seen.add(identity);
    }
  }
  return repeats;
}

/** Refuses a file whose first bytes show a binary format that the job does not expect. */
function assertExpected({ ref, format }: SeekableFile, expectedFormat: string): void {
  if (format === expectedFormat || !INPUT_FORMATS[format]?.isBinary) return;
  const name = format[0].toUpperCase() + format.slice(1);
  throw new DataError(ref.name, undefined, `this is a ${name} file; read it with ${name}InputFormat`);
}

/** Finds the layout of every file of a job's inputs. `open` gets a path, and the options that its format sets. */
export async function inspectInputs(
  { inputs, inputFormat }: JobDefinition,
  limit: RecordLimit,
  open: (path: string, options: Partial<OpenOptions>) => Promise<SeekableFile[]>,
  repeats: Set<string>[] = [],
): Promise<InputFile[]> {
  const buffers = new ReadBuffers(new Kernel(), limit);
  const files: InputFile[] = [];
  for (const [input, { path, format = inputFormat }] of inputs.entries()) {
    const expectedFormat = format.fileFormat;
    for (const opened of await open(path, { ...format.options, expectedFormat, except: repeats[input] })) {
      assertExpected(opened, expectedFormat);
      const { ref, encoding } = opened;
      const found = await inspectOpened(opened, (file) => format.inspect(file, buffers, encoding));
      // Every thread gets a copy of the layouts, so files that are alike share one.
      const previous = files.at(-1)?.layout;
      const layout = previous && JSON.stringify(previous) === JSON.stringify(found) ? previous : found;
      files.push({ ref, layout, input });
    }
    assertSomeHeader(files.filter((file) => file.input === input));
  }
  return files;
}
