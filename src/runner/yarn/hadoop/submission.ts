// What Hadoop's Java client would send: job.xml, and the request that starts the application master.
import type { FileStatus } from "../../../fs/file-system.ts";
import { listSetting, type Settings } from "../../../fs/hdfs/configuration.ts";
import { type Cluster, STAGING_SETTING, uriOf } from "./cluster.ts";
import { CONTAINER_VARIABLE, JAVA_OPTIONS, masterSize, SORT_BUFFER_MB, TASK_JAVA_HEAP_MB } from "./container-size.ts";

/** Files by the names that they get in a container's working folder. */
export type LocalResources = Record<string, FileStatus>;

export interface JobDescription {
  name: string;
  maps: number;
  reduces: number;
  containerMb: number;
  /** The first is the program that Pipes runs. */
  files: LocalResources;
  archives: LocalResources;
  /** Where Hadoop commits the files that tasks write. */
  outputFolder: string;
  /** The user's Hadoop settings. They override our defaults, but not the settings that the job depends on. */
  overrides: Record<string, string>;
}

type JobSettings = Record<string, string | number | boolean>;

const PIPES = "org.apache.hadoop.mapred.pipes";
const TEXT = "org.apache.hadoop.io.Text";
const JOB_SETTING = /^(mapreduce|yarn\.app\.mapreduce)\./;
export const QUEUE_SETTING = "mapreduce.job.queuename";

export function jobSettings(cluster: Cluster, job: JobDescription): JobSettings {
  const forJobs = (settings: Iterable<[string, string]>) =>
    Object.fromEntries([...settings].filter(([name]) => JOB_SETTING.test(name)));
  const eachTask = (name: string, value: string | number) => ({
    [`mapreduce.map.${name}`]: value,
    [`mapreduce.reduce.${name}`]: value,
  });
  return {
    ...forJobs(cluster.address.site),
    ...eachTask("memory.mb", job.containerMb),
    ...eachTask("java.opts", `-Xmx${TASK_JAVA_HEAP_MB}m ${JAVA_OPTIONS}`),
    "mapreduce.map.env": environmentOf(cluster.settings, "mapreduce.map.env").join(),
    "mapreduce.reduce.env": environmentOf(cluster.settings, "mapreduce.reduce.env").join(),
    "mapreduce.task.io.sort.mb": SORT_BUFFER_MB,
    // The heap is small, and what the shuffle holds in it is copied once more when it is merged.
    "mapreduce.reduce.shuffle.input.buffer.percent": 0.4,
    // The master learns of new containers only by polling, by default once a second.
    "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
    "mapreduce.application.classpath": mapReduceClassPath(cluster.settings).join(),
    ...forJobs(Object.entries(job.overrides)),

    "fs.defaultFS": cluster.fileSystem,
    [STAGING_SETTING]: cluster.stagingRoot.split("/").slice(0, -2).join("/"),
    "mapreduce.framework.name": "yarn",
    "mapreduce.job.name": plainName(job.name),
    "mapreduce.job.user.name": cluster.address.user,
    "mapreduce.job.maps": job.maps,
    "mapreduce.job.reduces": job.reduces,
    "mapreduce.fileoutputcommitter.marksuccessfuljobs": false,
    "mapreduce.job.ubertask.enable": false,
    "mapreduce.jobhistory.jhist.format": "json",
    "mapreduce.output.fileoutputformat.outputdir": cluster.fileSystem + job.outputFolder,
    "mapreduce.pipes.executable.interpretor": "bash",
    "mapreduce.job.output.key.class": TEXT,
    "mapreduce.job.output.value.class": TEXT,
    "mapred.map.runner.class": `${PIPES}.PipesMapRunner`,
    "mapred.reducer.class": `${PIPES}.PipesReducer`,
    "mapred.partitioner.class": `${PIPES}.PipesPartitioner`,
    // Tasks read and write their files themselves.
    "mapred.input.format.class": `${PIPES}.PipesNonJavaInputFormat`,
    "mapred.output.format.class": "org.apache.hadoop.mapred.lib.NullOutputFormat",
    ...distributedCache(cluster, "files", job.files),
    ...distributedCache(cluster, "archives", job.archives),
  };
}

export function masterSubmission(
  cluster: Cluster,
  id: string,
  job: JobDescription,
  settings: JobSettings,
  files: LocalResources,
) {
  const { containerMb, heapMb } = masterSize(job.maps + job.reduces);
  const command = [
    `{{JAVA_HOME}}/bin/java -Xmx${heapMb}m ${JAVA_OPTIONS} -Djava.io.tmpdir={{PWD}}/tmp`,
    "-Dlog4j.configuration=container-log4j.properties -Dhadoop.root.logger=INFO,CLA -Dhadoop.root.logfile=syslog",
    "-Dyarn.app.container.log.dir=<LOG_DIR> -Dyarn.app.container.log.filesize=0",
    "org.apache.hadoop.mapreduce.v2.app.MRAppMaster 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr",
  ].join(" ");
  const classPath = [
    "$PWD",
    ...yarnClassPath(cluster.settings),
    ...String(settings["mapreduce.application.classpath"]).split(","),
  ];
  const variables = environmentOf(cluster.settings, "yarn.app.mapreduce.am.env").map((pair) => pair.split(/=(.*)/, 2));
  // On Java 25, the master's committer threads do not inherit the job's user, and would act as the NodeManager's.
  variables.push(["HADOOP_USER_NAME", cluster.address.user]);
  return {
    "application-id": id,
    "application-name": job.name,
    "application-type": "MAPREDUCE",
    queue: settings[QUEUE_SETTING] ?? cluster.settings.get(QUEUE_SETTING) ?? "default",
    "max-app-attempts": Number(settings["mapreduce.am.max-attempts"] ?? 2),
    resource: { memory: containerMb, vCores: 1 },
    "am-container-spec": {
      commands: { command },
      environment: entries({ ...Object.fromEntries(variables), CLASSPATH: classPath.join(":") }, (value) => value),
      "local-resources": entries(files, ({ path, size, modified }) => ({
        resource: uriOf(cluster, path),
        type: "FILE",
        visibility: "APPLICATION",
        size,
        timestamp: modified,
      })),
    },
  };
}

/** As `NAME=VALUE`. The cluster's own variables stay, since its class path may depend on them. */
function environmentOf(settings: Settings, name: string): string[] {
  return [...listSetting(settings, name).filter((pair) => pair.includes("=")), CONTAINER_VARIABLE];
}

function entries<T>(record: Record<string, T>, describe: (value: T) => unknown) {
  return { entry: Object.entries(record).map(([key, value]) => ({ key, value: describe(value) })) };
}

/** Hadoop would fill in `${...}`, and XML has no way to write most control characters. */
function plainName(name: string): string {
  return name.replace(/\$(?=\{)|\p{Cc}/gu, " ");
}

/** Private files are fetched once for each node and user, and kept there between jobs. */
function distributedCache(cluster: Cluster, kind: "files" | "archives", resources: LocalResources): JobSettings {
  const files = Object.entries(resources);
  if (files.length === 0) return {};
  const name = `mapreduce.job.cache.${kind}`;
  return {
    [name]: files.map(([link, { path }]) => `${uriOf(cluster, path)}#${link}`).join(),
    [`${name}.timestamps`]: files.map(([, file]) => file.modified).join(),
    [`${name}.filesizes`]: files.map(([, file]) => file.size).join(),
    [`${name}.visibilities`]: files.map(() => false).join(),
  };
}

function jarsOf(home: string, part: string): string[] {
  return [`$${home}/share/hadoop/${part}/*`, `$${home}/share/hadoop/${part}/lib/*`];
}

function yarnClassPath(settings: Settings): string[] {
  const configured = listSetting(settings, "yarn.application.classpath");
  if (configured.length > 0) return configured;
  return [
    "$HADOOP_CONF_DIR",
    ...jarsOf("HADOOP_COMMON_HOME", "common"),
    ...jarsOf("HADOOP_HDFS_HOME", "hdfs"),
    ...jarsOf("HADOOP_YARN_HOME", "yarn"),
  ];
}

/** Containers seldom inherit HADOOP_MAPRED_HOME, so the jars are also looked for under HADOOP_COMMON_HOME. */
function mapReduceClassPath(settings: Settings): string[] {
  const usual = ["HADOOP_MAPRED_HOME", "HADOOP_COMMON_HOME"].flatMap((home) => jarsOf(home, "mapreduce"));
  return [...listSetting(settings, "mapreduce.application.classpath"), ...usual];
}
