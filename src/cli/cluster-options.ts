import type { Command } from "commander";

/** The options of `ClusterOptions`. */
export function addClusterOptions(command: Command): Command {
  return command
    .optionsGroup("Cluster:")
    .option("--cluster <host>", "the Hadoop master, or hdfs://HOST:PORT (default: $MRJOIN_CLUSTER)")
    .option("--namenode <url>", "the NameNode's web address, if not on the master's usual ports")
    .option("--user <name>", "who to act as (default: $HADOOP_USER_NAME, or your login name)");
}

/** Those, and what a job on YARN takes. */
export function addYarnOptions(command: Command): Command {
  return addClusterOptions(command)
    .option("--resourcemanager <url>", "the ResourceManager's web address, if not on the master's port 8088")
    .option("--queue <name>", "the YARN queue")
    .option("--node-runtime <archive|command>", "Node for the containers (default: ship this machine's)");
}

/** The options of `RunnerOptions`, which both `run` and `join` take. */
export function addRunnerOptions(command: Command): Command {
  return addYarnOptions(command)
    .option("--runner <local|yarn>", "where tasks run (default: local); on YARN, --memory is each task's (default: 1G)")
    .option("--map-size <size>", "input for each map container (default: 128M)");
}
