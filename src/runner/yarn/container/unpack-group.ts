import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Unpacker } from "../../../format/unpack/unpacker.ts";
import { chunksOf } from "../../../fs/file-ref.ts";
import type { UnpackedFile, UnpackPlan } from "../container-spec.ts";
import { OUTPUT, TEMP_DIR } from "./run-slice.ts";

/** Unpacks this container's files into its output folder, and lists what each one held. */
export async function unpackGroup(plan: UnpackPlan, task: number, memory: number): Promise<UnpackedFile[][]> {
  const options = { ...plan.options, atOnce: 1, headBytes: undefined };
  const contents: UnpackedFile[][] = [];
  for (const packed of plan.groups[task]) {
    using unpacker = new Unpacker({ tempDir: TEMP_DIR, memory, recordLimit: plan.recordLimit });
    const files: UnpackedFile[] = [];
    for (const { ref, encoding, format } of await unpacker.unpackStored(packed, options)) {
      const fileName = `unpacked-${task}-${contents.length}-${files.length}`;
      await writeFile(join(OUTPUT, fileName), chunksOf(ref));
      const { name, otherSheets, subfolders } = ref;
      files.push({ fileName, ref: { name, otherSheets, subfolders }, encoding, format });
    }
    contents.push(files);
  }
  return contents;
}
