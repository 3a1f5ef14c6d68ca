import { posix } from "node:path";
import { Cuts } from "../../format/splits.ts";
import type { WebHdfs } from "../../fs/hadoop/webhdfs.ts";
import { withSource } from "../../fs/source.ts";
import { TempFile } from "../../fs/temp-file.ts";
import type { Work } from "../../job/runner.ts";
import type { TallyValues } from "../../job/tally.ts";
import type { SentRun } from "../local/lane.ts";
import { Team } from "../local/team.ts";
import { runsName } from "./brief.ts";
import { framedChunks, RunAssembler } from "./chunks.ts";
import type { Delivery } from "./delivery.ts";

interface ClientStages {
  /** By their places in the schedule. */
  stages: number[];
  hdfs: WebHdfs;
  /** The folder in which containers left runs for them. */
  notes: string;
}

/** Runs the stages that a Hadoop job has no place for, such as the audit of a job's groups. */
export async function runClientStages(
  work: Work,
  { stages, hdfs, notes }: ClientStages,
  { target, write }: Delivery,
  signal?: AbortSignal,
): Promise<TallyValues[]> {
  if (stages.length === 0) return [];
  const files = await hdfs.list(notes);
  const spill = new TempFile(work.resources.tempDir);
  const team = new Team(work, new Cuts(work.files, work.splitBytes), target, write);
  try {
    const sentHere: SentRun[] = [];
    let tallies: TallyValues[] = [];
    for (const place of stages) {
      const stage = work.stages[place];
      const assembler = new RunAssembler(stage, spill);
      // Their names sort as their tasks ran: map tasks, then reduce tasks.
      for (const file of files.filter(({ path }) => posix.basename(path).startsWith(`${runsName(place)}-`))) {
        signal?.throwIfAborted();
        await withSource(hdfs.refTo(file), (source) => assembler.add(framedChunks(source)));
      }
      for (const run of sentHere) assembler.runs[run.channel]?.push(run);
      const results = await team.runStage({ name: stage.name, tasks: stage.partitions, runs: assembler.runs }, signal);
      sentHere.push(...results.flatMap(({ sent }) => sent));
      tallies = results.map(({ tally }) => tally);
    }
    return tallies;
  } finally {
    await team.close();
    spill.close();
  }
}
