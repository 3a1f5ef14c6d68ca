import { Cuts } from "../../format/splits.ts";
import { OutputFolder } from "../../fs/output-folder.ts";
import { assertUnchanged } from "../../fs/source.ts";
import { MAP_STAGE } from "../../job/program.ts";
import type { FolderOutput, RunControl, Runner, SharedOutputs, StreamOutput, Work } from "../../job/runner.ts";
import { Tally } from "../../job/tally.ts";
import type { LaneSetup, SentRun, StageResult } from "./lane.ts";
import type { Relay } from "./ordered-writer.ts";
import { Team } from "./team.ts";

const PROGRESS_MILLISECONDS = 100;

/** What lanes are told about the output, how its streams are written, and the folder to commit if there is one. */
interface Output {
  target: LaneSetup["target"];
  write: Relay;
  folder?: OutputFolder;
}

function inFolder({ folder: name, overwrite }: FolderOutput): Output {
  const folder = new OutputFolder(name, overwrite);
  return { target: { staging: folder.staging, name }, write: async () => undefined, folder };
}

export function inShared({ shared }: SharedOutputs): Output {
  return {
    target: Object.entries(shared).map(([output, place]) => ({
      output,
      name: place.name,
      ...("fd" in place ? { fd: place.fd, seekable: place.seekable } : { borrows: place.borrows }),
    })),
    async write(output, bytes) {
      const place = shared[output] as StreamOutput;
      await place.write(bytes);
      return place.borrows ? bytes.buffer : undefined;
    },
  };
}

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
    const output = "folder" in work.output ? inFolder(work.output) : inShared(work.output);
    let team: Team | undefined;
    try {
      team = new Team(work, cuts, output.target, output.write);
      const tally = await runStages(team, work, cuts, control);
      for (const { ref } of work.files) assertUnchanged(ref);
      control.signal?.throwIfAborted();
      output.folder?.commit();
      return tally;
    } finally {
      await team?.close();
      output.folder?.discard();
    }
  }
}
