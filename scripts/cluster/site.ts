import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatConfiguration } from "../../src/fs/hdfs/configuration.ts";

const LOG4J = `log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
`;

/** Writes a one-node cluster's settings. Web ports, memory checks and class paths stay at Hadoop's defaults. */
export function writeSite(confDir: string, dataDir: string): void {
  const files = {
    "core-site.xml": { "fs.defaultFS": "hdfs://localhost:9000", "hadoop.tmp.dir": dataDir },
    "hdfs-site.xml": { "dfs.replication": 1, "dfs.datanode.hostname": "localhost" },
    "mapred-site.xml": { "mapreduce.framework.name": "yarn" },
    "yarn-site.xml": {
      "yarn.resourcemanager.hostname": "localhost",
      "yarn.nodemanager.hostname": "localhost",
      "yarn.nodemanager.aux-services": "mapreduce_shuffle",
      "yarn.nodemanager.resource.memory-mb": 8192,
      "yarn.nodemanager.log-dirs": join(dataDir, "container-logs"),
      // Hadoop 3 otherwise leaves its memory checks to control groups, whether or not any are set up.
      "yarn.nodemanager.resource.memory.enforced": false,
      // Tests have short tasks, which the memory checks would miss at their default interval of three seconds.
      "yarn.nodemanager.container-monitor.interval-ms": 500,
      // By default a node takes no work once its disk is 90% full, which is common on laptops.
      "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 99,
    },
    "capacity-scheduler.xml": {
      "yarn.scheduler.capacity.root.queues": "default,other",
      "yarn.scheduler.capacity.root.default.capacity": 90,
      "yarn.scheduler.capacity.root.other.capacity": 10,
      "yarn.scheduler.capacity.root.other.user-limit-factor": 10,
      "yarn.scheduler.capacity.root.default.user-limit-factor": 2,
      "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
    },
  };
  // HDFS wants its web pages on the class path. Its Maven jars lack them, and WebHDFS needs none.
  for (const pages of ["hdfs", "datanode", "static"]) mkdirSync(join(confDir, "webapps", pages), { recursive: true });
  for (const [name, settings] of Object.entries(files))
    writeFileSync(join(confDir, name), formatConfiguration(settings));
  writeFileSync(join(confDir, "log4j.properties"), LOG4J);
}
