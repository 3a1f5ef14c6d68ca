import { UsageError } from "../errors/errors.ts";
import { Configuration } from "../job/configuration.ts";
import { Job, type JobOrigin } from "../job/job.ts";
import { failedAt } from "../task/records/task-context.ts";

/** Runs a bundled job module's default export, as every thread does, and returns its jobs. */
export async function buildJobs({ path, code, args, conf }: Omit<JobOrigin, "position">): Promise<Job[]> {
  process.setSourceMapsEnabled(true);
  let built: unknown;
  try {
    const module = await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`);
    // TypeScript's CommonJS output keeps its default export one level down.
    const build = module.default?.default ?? module.default;
    if (typeof build === "function") built = await build([...args], new Configuration(conf));
  } catch (cause) {
    throw cause instanceof UsageError ? cause : failedAt(`${path}: building the job`, cause);
  }
  const jobs = [built].flat();
  if (jobs.length > 0 && jobs.every((job) => job instanceof Job)) return jobs as unknown as Job[];
  throw new UsageError(
    `${path} is not a job module; it must \`export default (args, conf) => job\`, or a list of jobs`,
  );
}
