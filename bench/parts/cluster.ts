import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestCluster } from "../../scripts/cluster/test-cluster.ts";
import { JAVA_OPTIONS } from "../../src/runner/yarn/hadoop/container-size.ts";
import { digest } from "../digest.ts";
import { MRJOIN, OUTPUT } from "../measure.ts";
import { CACHE, type Options } from "../options.ts";
import { compileJava } from "../peers.ts";
import { race } from "../race.ts";
import { printHeader, printRow, ratio } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";

const HOME = "hdfs://localhost:9000/tmp/bench";
const RESULT = `${HOME}/runs/out`;
const JOIN_HEADER = "AccentCity\tcolumn3\n";

const JAVA_SETTINGS = {
  "mapreduce.job.reduces": 2,
  "mapreduce.application.classpath": "$HADOOP_COMMON_HOME/share/hadoop/mapreduce/*",
  // The containers that mrjoin gets. In the default ones, the memory checks end Java's tasks.
  "mapreduce.map.memory.mb": 2048,
  "mapreduce.reduce.memory.mb": 2048,
  "mapreduce.client.completion.pollinterval": 200,
  "mapreduce.client.progressmonitor.pollinterval": 200,
};
/** What mrjoin does for the master and the JVMs, which any Java job could do too. */
const TUNING = {
  "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
  "yarn.app.mapreduce.am.command-opts": `-Xmx624m ${JAVA_OPTIONS}`,
  "mapreduce.map.java.opts": `-Xmx1g ${JAVA_OPTIONS}`,
  "mapreduce.reduce.java.opts": `-Xmx1g ${JAVA_OPTIONS}`,
};

function fs(...args: string[]): void {
  execFileSync(MRJOIN[0], [MRJOIN[1], "fs", ...args], { stdio: "inherit" });
}

function javaClient({ env }: TestCluster): (settings: object, paths: string[]) => string[] {
  const jars = ["common", "mapreduce"].map((part) => `${env.HADOOP_COMMON_HOME}/share/hadoop/${part}/*`);
  const jar = join(CACHE, "jobs.jar");
  execFileSync("jar", ["cf", jar, "-C", compileJava(jars), "."]);
  return (settings, paths) => [
    ...[`${env.JAVA_HOME}/bin/java`, "-cp", [env.HADOOP_CONF_DIR, jar, ...jars].join(":"), "ScalableJoin"],
    ...Object.entries({ ...settings, "mapreduce.job.jar": jar }).flatMap((setting) => ["-D", setting.join("=")]),
    ...paths,
  ];
}

function digestResult(): string {
  fs("get", RESULT, OUTPUT);
  const parts = readdirSync(OUTPUT).filter((name) => name.startsWith("part-"));
  const rows = parts.map((name) => readFileSync(join(OUTPUT, name), "latin1").replace(JOIN_HEADER, ""));
  rmSync(OUTPUT, { recursive: true });
  writeFileSync(OUTPUT, rows.join(""), "latin1");
  return digest([OUTPUT], "text");
}

function removeResult(): void {
  fs("mkdir", `${HOME}/runs`);
  fs("rm", "-r", `${HOME}/runs`);
}

export function benchCluster(options: Options): void {
  if (!process.env.MRJOIN_TEST_CLUSTER) throw new Error("this part needs a cluster: run npm run bench:cluster");
  const cluster: TestCluster = JSON.parse(process.env.MRJOIN_TEST_CLUSTER);
  const names = ["cities.txt", "region_codes.csv", "cities.csv"];
  fs("put", "-f", ...names.map((name) => inputPath(name, options)), `${HOME}/`);
  const [latin1, regions, utf8] = names.map((name) => `${HOME}/${name}`);
  const java = javaClient(cluster);
  const paths = [latin1, regions, RESULT];
  const contestants = {
    Java: java(JAVA_SETTINGS, paths),
    "Java, with mrjoin's JVM options and heartbeat": java({ ...JAVA_SETTINGS, ...TUNING }, paths),
    "mrjoin run, scalable join": [
      ...MRJOIN,
      "run",
      "examples/cities/scalable-join.ts",
      ...paths,
      "--encoding",
      "latin1",
      "--reducers",
      "2",
      "--runner",
      "yarn",
    ],
    "mrjoin join": [
      ...[
        ...MRJOIN,
        "join",
        utf8,
        regions,
        "--left-on",
        "Country,Region",
        "--right-on",
        "1,2",
        "--right-no-header",
        "-i",
      ],
      ...["--select", "AccentCity,column3", "--output-delimiter", "\t", "-o", `${RESULT}/`, "--runner", "yarn"],
    ],
  };
  const results = race(contestants, options.runs, digestResult, removeResult);
  printHeader(`The city join on Hadoop ${cluster.version}`, ["client", "time", "faster than Java by"]);
  for (const [name, result] of Object.entries(results))
    printRow([name, `${result.seconds.toFixed(1)} s`, ratio(results.Java, result)]);
}
