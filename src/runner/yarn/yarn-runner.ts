import { once } from "node:events";
import type { MetricValues, TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { RunnerOptions } from "../../engine/options.ts";
import type { RunControl, Runner, Work } from "../../engine/runner.ts";
import { UsageError } from "../../errors/errors.ts";
import type { UnpackRequest } from "../../format/input-opener.ts";
import type { SeekableFile } from "../../format/seekable-file.ts";
import { fileRefsIn } from "../../fs/file-ref.ts";
import type { Path } from "../../fs/file-system.ts";
import { ClusterAddress, splitHdfsUrl } from "../../fs/hdfs/cluster-address.ts";
import { deliver, prepareDelivery } from "./delivery.ts";
import { connect } from "./hadoop/cluster.ts";
import { clientSettings, JobClient } from "./job-client.ts";
import { planJob } from "./plan.ts";
import { isWorthAJob, unpackInContainers } from "./unpack.ts";

/** Runs work as a job of Hadoop's own MapReduce, each of whose containers runs the embedded engine on a slice of it. */
export class YarnRunner implements Runner {
  readonly isRemote = true;
  private readonly options: RunnerOptions;

  constructor(options: RunnerOptions) {
    this.options = options;
  }

  async run(work: Work, control: RunControl): Promise<TaskMetrics> {
    const { options } = this;
    const { signal } = control;
    const { spec } = work;
    if (!spec) throw new UsageError("a job that is built inline cannot be sent to YARN; load it with loadJob()");
    const inputNames = fileRefsIn([work.schedule, spec]).map(({ name }) => name);
    const cluster = await connect(this.addressFor([...outputNames(work), ...inputNames]));
    return JobClient.with(cluster, clientSettings(options, work.resources.memory), control, async (client) => {
      const { plan, placements } = await planJob(client, work, spec, options, signal);
      const reduces = plan.reduces.length;
      const prepare = (parts: Path) => prepareDelivery(work, parts);
      const { folder, reports } = await client.run<MetricValues>(work.name, plan, placements, reduces, prepare);
      for (const report of reports) work.partialMetrics?.add(report);
      const metrics = await deliver(work, plan, cluster.hdfs.pathTo(folder), signal);
      for (const report of reports) metrics.add(report);
      return metrics;
    });
  }

  unpack(
    request: UnpackRequest,
    control: RunControl,
    cleanup: AsyncDisposableStack,
  ): Promise<SeekableFile[][]> | undefined {
    if (!isWorthAJob(request.refs, this.options)) return undefined;
    const closing = new AbortController();
    const signal = AbortSignal.any([closing.signal, ...(control.signal ? [control.signal] : [])]);
    const unpacked = Promise.withResolvers<SeekableFile[][]>();
    const keepFiles = async (): Promise<void> => {
      const cluster = await connect(this.addressFor(request.refs.map(({ name }) => name)));
      const settings = clientSettings(this.options, request.memory);
      await JobClient.with(cluster, settings, { ...control, signal }, async (client) => {
        unpacked.resolve(await unpackInContainers(client, cluster.hdfs, request));
        if (!signal.aborted) await once(signal, "abort");
      });
    };
    // This comes first, because it throws if the caller has already given up.
    cleanup.defer(() => {
      closing.abort();
      return keeping;
    });
    const keeping = keepFiles().catch(unpacked.reject);
    return unpacked.promise;
  }

  /** Uses the cluster from the options or the environment, or else the first one that an hdfs:// path names. */
  private addressFor(paths: string[]): ClusterAddress {
    const named = new ClusterAddress(this.options);
    const authorities = paths.map((path) => splitHdfsUrl(path)?.authority);
    return named.isNamed ? named : new ClusterAddress(this.options, authorities.find(Boolean));
  }
}

function outputNames({ output }: Work): string[] {
  return "folder" in output ? [String(output.folder.target)] : Object.values(output.shared).map(({ name }) => name);
}
