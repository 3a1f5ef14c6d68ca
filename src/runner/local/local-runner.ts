import { Cuts } from "../../format/splits.ts";
import { OutputFolder } from "../../fs/output-folder.ts";
import { assertUnchanged } from "../../fs/source.ts";
import { MAP_STAGE } from "../../job/program.ts";
import type { RunControl, Runner, Work } from "../../job/runner.ts";
import { Tally } from "../../job/tally.ts";
import type { SentRun, StageResult } from "./lane.ts";
import { Team } from "./team.ts";

const PROGRESS_MILLISECONDS = 100;

async function runStages(team: Team, work: Work, cuts: Cuts, { signal, onProgress }: RunControl): Promise<Tally> {
  let sent: SentRun[] = [];
  let results: StageResult[] = [];
  for (const { name, partitions: tasks, channels } of [
    { name: MAP_STAGE, partitions: cuts.count, channels: [] },
    ...work.stages,
  ]) {
    const runs = Object.fromEntries(
      channels.map((channel) => [channel, sent.filter((run) => run.channel === channel)]),
    );
    const report = (done: number): void => onProgress?.({ stage: name, done, total: tasks });
    report(0);
    signal?.throwIfAborted();
    const timer = setInterval(() => report(team.board.finished), PROGRESS_MILLISECONDS);
    results = await team.runStage({ name, tasks, runs }, signal).finally(() => clearInterval(timer));
    report(tasks);
    sent = sent.concat(results.flatMap((result) => result.sent).sort((a, b) => a.task - b.task));
  }
  const tally = new Tally();
  for (const result of results) tally.add(result.tally);
  return tally;
}

/** The embedded engine: tasks run on this machine's threads, and runs travel through its temporary files. */
export class LocalRunner implements Runner {
  async run(work: Work, control: RunControl): Promise<Tally> {
    const cuts = new Cuts(work.files, work.splitBytes);
    const output = new OutputFolder(work.output.folder, work.output.overwrite);
    let team: Team | undefined;
    try {
      team = new Team(work, cuts, { staging: output.staging, name: work.output.folder });
      const tally = await runStages(team, work, cuts, control);
      for (const { ref } of work.files) assertUnchanged(ref);
      control.signal?.throwIfAborted();
      output.commit();
      return tally;
    } finally {
      await team?.close();
      output.discard();
    }
  }
}
