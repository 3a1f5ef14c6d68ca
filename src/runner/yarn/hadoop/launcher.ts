import { shellWord } from "../../../errors/wording.ts";
import { JAVA_OPTIONS, NODE_OPTIONS } from "./container-size.ts";

/** Names in a container's working folder. */
export const LAUNCHER = "launch.sh";
export const TASK_SCRIPT = "task.mjs";
export const RUNTIME = "runtime";
/** The descriptor on which Node finds its connection to Hadoop. */
export const PIPES_FD = 3;
/** Starts the last line of a failed task's log, and is followed by the exit status. */
export const EXIT_MARK = "mrjoin: exit status ";

/** Starts the line of a log that holds a task's error, as JSON. */
export const ERROR_MARK = "mrjoin: the task failed: ";

/** Suffixes for the log of a container whose task could not start, one for each cause. */
export const NO_CONNECTION = ".no-connection";
export const NO_NODE = ".no-node";

export const OLDEST_NODE = 26;
const LOG_TAIL_BYTES = 1 << 20;

/**
 * The program that Pipes runs. `node` is a shell word; `logFolder` is a URI.
 *
 * The script makes the connection itself, for two reasons. Hadoop would wait ten minutes for a Node that cannot
 * start. And while the connection is open the container lives on, which leaves time to copy the end of its log to
 * HDFS: the client may not reach this node, and log aggregation moves logs where it cannot read them.
 *
 * If the script cannot connect, it ends its parent, the task's JVM, which would otherwise go on waiting.
 * Before Hadoop 3.4.3, the names of Pipes' variables had dots in place of underscores.
 */
export function launcherScript(node: string, logFolder: string): string {
  return `save_log() {
  { tail -c ${LOG_TAIL_BYTES} node.log; echo; echo "${EXIT_MARK}$1 on $(uname -nsm)"; } > "$CONTAINER_ID$2"
  HADOOP_USER_NAME=$USER "$JAVA_HOME/bin/java" -Xmx64m ${JAVA_OPTIONS} \\
    org.apache.hadoop.fs.FsShell -put "$CONTAINER_ID$2" ${shellWord(logFolder)}
}
check_node() {
  version=$(${node} --version) || return
  [[ $version =~ v([0-9]+)\\. ]] && ((BASH_REMATCH[1] >= ${OLDEST_NODE})) && return
  echo "Its version is $version, and tasks need Node ${OLDEST_NODE} or later." >&2
  return 1
}
port=\${mapreduce_pipes_command_port:-$(printenv mapreduce.pipes.command.port)}
{ exec ${PIPES_FD}<>"/dev/tcp/127.0.0.1/$port" 4>&1; } 2>node.log || { save_log $? ${NO_CONNECTION}; kill $PPID; exit 1; }
check_node 2>node.log || { save_log $? ${NO_NODE}; exit 1; }
${node} ${NODE_OPTIONS} ${TASK_SCRIPT} 2>&1 >&4 | tee node.log >&2
status=\${PIPESTATUS[0]}
[ "$status" = 0 ] || save_log "$status"
exit "$status"
`;
}
