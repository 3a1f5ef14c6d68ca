import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputOpener } from "../../../format/input-opener.ts";
import { chunksOf } from "../../../fs/file-ref.ts";
import type { UnpackedFile, UnpackPlan } from "../container-spec.ts";
import { OUTPUT, TEMP_DIR } from "./run-slice.ts";

/** Unpacks this container's files into its output folder, and lists what each one held. */
export async function unpackGroup(plan: UnpackPlan, task: number, memory: number): Promise<UnpackedFile[][]> {
  const contents: UnpackedFile[][] = [];
  for (const packed of plan.groups[task]) {
    using opener = new InputOpener({ tempDir: TEMP_DIR, memory, recordLimit: plan.recordLimit, tasksAreRemote: true });
    const files: UnpackedFile[] = [];
    for (const { ref, encoding, format } of await opener.unpackStored(packed, plan.options)) {
      const fileName = `unpacked-${task}-${contents.length}-${files.length}`;
      await writeFile(join(OUTPUT, fileName), chunksOf(ref));
      files.push({ fileName, ref: { name: ref.name, isSheet: ref.isSheet }, encoding, format });
    }
    contents.push(files);
  }
  return contents;
}
