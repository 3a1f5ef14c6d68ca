import { UsageError } from "../../errors/errors.ts";
import { ClusterAddress } from "../../fs/hadoop/cluster-address.ts";
import { inParallel } from "../../fs/hadoop/in-parallel.ts";
import { assertUnchangedInHdfs } from "../../fs/hadoop/transfer.ts";
import { isHdfs, parseHdfsUrl } from "../../fs/hdfs-url.ts";
import { assertUnchanged, fileRefsIn } from "../../fs/source.ts";
import type { RunControl, Runner, RunnerOptions, Work } from "../../job/runner.ts";
import { Tally, type TallyValues } from "../../job/tally.ts";
import { clientStages, NOTES } from "./brief.ts";
import { runClientStages } from "./client-stages.ts";
import { openDelivery } from "./delivery.ts";
import { connect } from "./hadoop/cluster.ts";
import { planJob } from "./plan.ts";
import { Session, sessionSettings } from "./session.ts";

/** Runs work as a job of Hadoop's own MapReduce, each of whose containers runs the embedded engine on a slice of it. */
export class YarnRunner implements Runner {
  private readonly options: RunnerOptions;

  constructor(options: RunnerOptions) {
    this.options = options;
  }

  async run(work: Work, control: RunControl): Promise<Tally> {
    const { options } = this;
    const { signal } = control;
    const { recipe } = work;
    if (!recipe) throw new UsageError("a job that is built inline cannot be sent to YARN; load it with loadJob()");
    const inputs = fileRefsIn([work.files, recipe]);
    const cluster = await connect(this.addressFor([...outputNames(work), ...inputs.map(({ name }) => name)]));
    const { hdfs } = cluster;
    const settings = sessionSettings(options, work.resources.memory);
    const delivery = await openDelivery(work, hdfs, options, signal);
    const tally = new Tally();
    try {
      await Session.with(cluster, settings, control, async (session) => {
        const plan = await planJob(session, work, recipe, options, signal);
        const order = { ...plan.order, sharedHeaders: delivery.sharedHeaders };
        const { folder, reports } = await session.run<TallyValues>(
          work.name,
          order,
          plan.placements,
          order.reduces.length,
        );
        for (const report of reports) work.salvage?.add(report);
        await delivery.deliver(folder, async () => {
          const notes = `${folder}/${NOTES}`;
          reports.push(
            ...(await runClientStages(work, { stages: clientStages(order), hdfs, notes }, delivery, signal)),
          );
          await hdfs.remove(notes, { recursive: true });
        });
        for (const report of reports) tally.add(report);
      });
      await inParallel(inputs, async (ref) => ("hdfs" in ref ? assertUnchangedInHdfs(ref) : assertUnchanged(ref)));
      signal?.throwIfAborted();
      await delivery.commit?.();
      return tally;
    } finally {
      await delivery.discard?.();
    }
  }

  /** With no cluster named otherwise, it is the one that the paths name. */
  private addressFor(paths: string[]): ClusterAddress {
    const named = new ClusterAddress(this.options);
    const authorities = paths.filter(isHdfs).map((path) => parseHdfsUrl(path).authority);
    return named.isNamed ? named : new ClusterAddress(this.options, authorities.find(Boolean));
  }
}

function outputNames({ output }: Work): string[] {
  return "folder" in output ? [output.folder] : Object.values(output.shared).map(({ name }) => name);
}
