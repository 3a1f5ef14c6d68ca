import { shellWord } from "../../../errors/wording.ts";
import { JAVA_OPTIONS, NODE_OPTIONS } from "./container-size.ts";

/** Names in a container's working folder. */
export const LAUNCHER = "launch.sh";
export const TASK_SCRIPT = "task.mjs";
export const RUNTIME = "runtime";
/** The descriptor on which Node finds its connection to Hadoop. */
export const PIPES_FD = 3;
/** The last line of the log of a task that failed, before the status of its Node process. */
export const EXIT_MARK = "mrjoin: Node exited with status ";

/** Starts the line of a log that holds a task's error, as JSON. */
export const ERROR_MARK = "mrjoin: the task failed: ";

const LOG_TAIL_BYTES = 1 << 20;

/**
 * The program that Pipes runs. `node` is a shell word; `logFolder` is a URI.
 *
 * The script makes the connection itself, for two reasons. Hadoop would wait ten minutes for a Node that cannot
 * start. And while the connection is open the container lives on, which leaves time to copy the end of its log to
 * HDFS: the client may not reach this node, and log aggregation moves logs where it cannot read them.
 */
export function launcherScript(node: string, logFolder: string): string {
  return `exec ${PIPES_FD}<>"/dev/tcp/127.0.0.1/$(printenv mapreduce.pipes.command.port)" 4>&1
${node} ${NODE_OPTIONS} ${TASK_SCRIPT} 2>&1 >&4 | tee node.log >&2
status=\${PIPESTATUS[0]}
[ "$status" = 0 ] && exit
{ tail -c ${LOG_TAIL_BYTES} node.log; echo; echo "${EXIT_MARK}$status on $(uname -nsm)"; } > "$CONTAINER_ID"
HADOOP_USER_NAME=$USER "$JAVA_HOME/bin/java" -Xmx64m ${JAVA_OPTIONS} \\
  org.apache.hadoop.fs.FsShell -put "$CONTAINER_ID" ${shellWord(logFolder)}
exit "$status"
`;
}
