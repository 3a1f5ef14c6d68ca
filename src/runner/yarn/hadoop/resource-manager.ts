import { HttpError } from "../../../fs/hdfs/http.ts";
import { fetchJson, WebService } from "../../../fs/hdfs/web-service.ts";

export interface ApplicationReport {
  state: string;
  /** The outcome. `state` is not enough, since a failed job can also be FINISHED. */
  finalStatus: "UNDEFINED" | "SUCCEEDED" | "FAILED" | "KILLED";
  diagnostics: string;
}

interface ClusterMetrics {
  activeNodes: number;
  unhealthyNodes: number;
  totalMB: number;
}

/** From 0 to 1. */
export interface JobProgress {
  map: number;
  reduce: number;
}

const API = "/ws/v1/cluster";
const PROGRESS_TIMEOUT_MS = 5000;

export function jobIdOf(applicationId: string): string {
  return applicationId.replace("application", "job");
}

/** YARN's REST interface. */
export class ResourceManager {
  readonly service: WebService;

  constructor(candidates: string[], user: string) {
    this.service = new WebService({
      name: "ResourceManager",
      candidates,
      user,
      probe: { path: `${API}/info` },
      remedy: "Check the host and that YARN is running, or give its web address with --resourcemanager URL.",
    });
  }

  async version(): Promise<string> {
    return (await this.service.json<{ clusterInfo: { hadoopVersion: string } }>(`${API}/info`)).clusterInfo
      .hadoopVersion;
  }

  async metrics(): Promise<ClusterMetrics> {
    return (await this.service.json<{ clusterMetrics: ClusterMetrics }>(`${API}/metrics`)).clusterMetrics;
  }

  /** Reserves an id. Nothing runs until it is submitted. */
  async newApplication(): Promise<{ id: string; largestContainerMb: number }> {
    type Reply = { "application-id": string; "maximum-resource-capability": { memory: number } };
    const reply = await this.service.json<Reply>(`${API}/apps/new-application`, {}, { method: "POST" });
    return { id: reply["application-id"], largestContainerMb: reply["maximum-resource-capability"].memory };
  }

  /** Safe to repeat: YARN ignores a submission whose id it already has. */
  async submit(submission: { "application-id": string }): Promise<void> {
    await this.service.json(`${API}/apps`, {}, { method: "POST", json: submission });
  }

  async report(id: string): Promise<ApplicationReport> {
    return (await this.service.json<{ app: ApplicationReport }>(`${API}/apps/${id}`)).app;
  }

  async kill(id: string): Promise<void> {
    await this.service.json(`${API}/apps/${id}/state`, {}, { method: "PUT", json: { state: "KILLED" } });
  }

  /** Built from the address that this machine uses, since the URL in YARN's report is often unreachable from here. */
  async trackingUrl(id: string): Promise<string> {
    return `${await this.service.origin()}/cluster/app/${id}`;
  }

  /** Asks the application master. Returns undefined while that is starting or stopping. */
  async progress(id: string): Promise<JobProgress | undefined> {
    const url = this.service.url(await this.service.origin(), `/proxy/${id}/ws/v1/mapreduce/jobs/${jobIdOf(id)}`);
    try {
      type Reply = { job?: { mapProgress?: number; reduceProgress: number } };
      const job = (await fetchJson<Reply | undefined>(url, { timeoutMs: PROGRESS_TIMEOUT_MS }))?.job;
      return job?.mapProgress === undefined
        ? undefined
        : { map: job.mapProgress / 100, reduce: job.reduceProgress / 100 };
    } catch (error) {
      if (error instanceof HttpError) return undefined;
      throw error;
    }
  }
}
