import { EnvironmentError } from "../../../errors/errors.ts";
import { deserializeError } from "../../../errors/serialize.ts";
import type { WebHdfs } from "../../../fs/hdfs/webhdfs.ts";
import { ERROR_MARK, EXIT_MARK, NO_CONNECTION, NO_NODE } from "./launcher.ts";
import { type NodeRuntime, RUNTIME_REMEDY } from "./node-runtime.ts";

interface FailedJob {
  diagnostics: string;
  /** Holds the application master's history file. */
  jobFolder: string;
  /** Holds the ends of failed containers' logs. */
  logFolder: string;
  runtime: NodeRuntime;
  trackingUrl: string;
}

interface Attempt {
  attemptId: string;
  containerId?: string;
  error?: string;
}

const SHOWN_LINES = 12;
/** Stack frames, and the warnings that Java 25 prints about Hadoop's own code. */
const NOISE = /^\s+(at |\.\.\. )|^WARNING: /;

/** Throws, with the reason, if any container has reported that it could not start its task. */
export async function assertTasksStart(hdfs: WebHdfs, logFolder: string, runtime: NodeRuntime): Promise<void> {
  const file = (await hdfs.list(logFolder)).find(({ path }) => path.endsWith(NO_NODE) || path.endsWith(NO_CONNECTION));
  if (!file) return;
  const { status, tail } = parseLog((await hdfs.readText(file.path)) as string);
  const [problem, remedy] = file.path.endsWith(NO_NODE)
    ? [`${runtime.description} cannot start in a container`, RUNTIME_REMEDY]
    : ["a container cannot connect to Hadoop's Pipes port", "Check that the nodes allow connections to 127.0.0.1."];
  throw new EnvironmentError(`${problem} (status ${status}):\n${tail}\n${remedy}`);
}

/** The error to show for a job that failed: the task's own where there is one, or else YARN's. */
export async function explainFailure(hdfs: WebHdfs, job: FailedJob): Promise<Error> {
  await assertTasksStart(hdfs, job.logFolder, job.runtime);
  const task = job.diagnostics.match(/Task failed task_(\w+)/)?.[1];
  const attempt = task === undefined ? undefined : await lastFailedAttempt(hdfs, job.jobFolder, task);
  const log = attempt && (await hdfs.readText(`${job.logFolder}/${attempt.containerId}`));
  const errorLine = log?.split("\n").findLast((line) => line.startsWith(ERROR_MARK));
  if (errorLine) return deserializeError(JSON.parse(errorLine.slice(ERROR_MARK.length)));
  const problem = log ? describeExit(log) : describeDiagnostics(attempt?.error ?? job.diagnostics);
  return new EnvironmentError(`${problem}\nSee ${job.trackingUrl}`);
}

function parseLog(log: string): { status: string; tail: string } {
  const mark = log.lastIndexOf(EXIT_MARK);
  const tail = log.slice(0, mark).trim().split("\n").slice(-SHOWN_LINES).join("\n");
  return { status: log.slice(mark + EXIT_MARK.length).trim(), tail };
}

function describeExit(log: string): string {
  const { status, tail } = parseLog(log);
  return `a task's Node process ended with status ${status}${tail && `. Its log ends:\n${tail}`}`;
}

function describeDiagnostics(diagnostics: string): string {
  const overLimit = diagnostics.match(/is running .*beyond .*memory limit.*/)?.[0];
  if (overLimit) return `YARN ended a container that ${overLimit}\nRaise --memory, and containers grow with it.`;
  if (diagnostics.includes("main class org.apache.hadoop.mapreduce")) {
    return "the nodes cannot find MapReduce's jars; name their folders with -D mapreduce.application.classpath='FOLDER/*,FOLDER/lib/*'";
  }
  const lines = diagnostics.split("\n").filter((line) => line.trim() && !NOISE.test(line));
  return `the job failed on YARN: ${lines.slice(0, SHOWN_LINES).join("\n")}`;
}

/** Reads the history file, which is a line of JSON for each event after two lines of preamble. */
async function lastFailedAttempt(hdfs: WebHdfs, jobFolder: string, task: string): Promise<Attempt | undefined> {
  const file = (await hdfs.list(jobFolder)).findLast(({ path }) => path.endsWith(".jhist"));
  const lines = ((file && (await hdfs.readText(file.path))) ?? "").split("\n");
  const events = (kind: string): Attempt[] =>
    lines
      .filter((line) => line.includes(`_ATTEMPT_${kind}"`) && line.includes(`"attempt_${task}_`))
      .map((line) => Object.values<Attempt>(JSON.parse(line).event)[0]);
  const failed = events("FAILED").at(-1);
  return failed && { ...events("STARTED").find(({ attemptId }) => attemptId === failed.attemptId), ...failed };
}
