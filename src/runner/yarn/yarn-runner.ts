import { type MetricValues, TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { RunControl, Runner, RunnerOptions, Work } from "../../engine/runner.ts";
import { UsageError } from "../../errors/errors.ts";
import { ClusterAddress } from "../../fs/hdfs/cluster-address.ts";
import { isHdfs, parseHdfsUrl } from "../../fs/hdfs/hdfs-url.ts";
import { assertUnchangedInHdfs } from "../../fs/hdfs/transfer.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import { assertUnchanged, fileRefsIn } from "../../fs/source.ts";
import { runClientStages } from "./client-stages.ts";
import { clientStages, NOTES } from "./container-spec.ts";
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

  async run(work: Work, control: RunControl): Promise<TaskMetrics> {
    const { options } = this;
    const { signal } = control;
    const { spec } = work;
    if (!spec) throw new UsageError("a job that is built inline cannot be sent to YARN; load it with loadJob()");
    const inputs = fileRefsIn([work.files, spec]);
    const cluster = await connect(this.addressFor([...outputNames(work), ...inputs.map(({ name }) => name)]));
    const { hdfs } = cluster;
    const settings = sessionSettings(options, work.resources.memory);
    const delivery = await openDelivery(work, hdfs, options, signal);
    const metrics = new TaskMetrics();
    try {
      await Session.with(cluster, settings, control, async (session) => {
        const plan = await planJob(session, work, spec, options, signal);
        const order = { ...plan.order, sharedHeaders: delivery.sharedHeaders };
        const { folder, reports } = await session.run<MetricValues>(
          work.name,
          order,
          plan.placements,
          order.reduces.length,
        );
        for (const report of reports) work.partialMetrics?.add(report);
        await delivery.deliver(folder, async () => {
          const notes = `${folder}/${NOTES}`;
          reports.push(
            ...(await runClientStages(work, { stages: clientStages(order), hdfs, notes }, delivery, signal)),
          );
          await hdfs.remove(notes, { recursive: true });
        });
        for (const report of reports) metrics.add(report);
      });
      await inParallel(inputs, async (ref) => ("hdfs" in ref ? assertUnchangedInHdfs(ref) : assertUnchanged(ref)));
      signal?.throwIfAborted();
      await delivery.commit?.();
      return metrics;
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
