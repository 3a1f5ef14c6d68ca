import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebHdfs } from "../../src/fs/hdfs/webhdfs.ts";
import type { Distribution } from "./distribution.ts";
import { writeSite } from "./site.ts";

const MAIN_CLASSES = {
  namenode: "org.apache.hadoop.hdfs.server.namenode.NameNode",
  datanode: "org.apache.hadoop.hdfs.server.datanode.DataNode",
  resourcemanager: "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
  nodemanager: "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
};
type Daemon = keyof typeof MAIN_CLASSES;

const JAVA_OPTIONS = [
  "-Xmx512m",
  "-XX:+UseSerialGC",
  "-Djava.net.preferIPv4Stack=true",
  "-XX:+IgnoreUnrecognizedVMOptions", // Java 8 has no --add-opens
  "--add-opens=java.base/java.lang=ALL-UNNAMED",
];
const START_TIMEOUT_MS = 300_000;
const STOP_TIMEOUT_MS = 15_000;

/** A NameNode, a DataNode, a ResourceManager and a NodeManager that keep their data and logs in `dir`. */
export class Daemons {
  private readonly running = new Map<Daemon, ChildProcess>();
  private readonly dir: string;
  readonly nameNode: string;
  readonly resourceManager = "http://localhost:8088";
  /** What Hadoop's own scripts would export. */
  readonly env: Record<string, string>;

  constructor(distribution: Distribution, dir: string) {
    this.dir = dir;
    const { version, home, javaHome } = distribution;
    this.nameNode = `http://localhost:${version.startsWith("2.") ? 50070 : 9870}`;
    this.env = {
      JAVA_HOME: javaHome,
      HADOOP_CONF_DIR: join(dir, "conf"),
      HADOOP_COMMON_HOME: home,
      HADOOP_HDFS_HOME: home,
      HADOOP_YARN_HOME: home,
      HADOOP_MAPRED_HOME: home,
      MALLOC_ARENA_MAX: "4",
    };
  }

  async start(signal: AbortSignal): Promise<void> {
    writeSite(join(this.dir, "conf"), join(this.dir, "data"));
    this.launch("resourcemanager");
    const [status] = await once(this.launch("namenode", "-format", "-nonInteractive"), "exit", { signal });
    if (status !== 0) throw this.failure("namenode");
    for (const daemon of ["namenode", "datanode", "nodemanager"] as const) this.launch(daemon);
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await this.isReady())) {
      if (Date.now() > deadline) throw new Error("The cluster did not come up in five minutes");
      await this.watch(signal);
    }
    // As an administrator would: any user can then stage a job and make a home folder.
    const hdfs = WebHdfs.at({ nameNodes: [this.nameNode], user: userInfo().username });
    for (const folder of ["/tmp", "/tmp/hadoop-yarn", "/tmp/hadoop-yarn/staging", "/user"])
      await hdfs.mkdir(folder, 0o1777);
  }

  /** Waits a moment, and throws if a daemon has died. */
  async watch(signal: AbortSignal): Promise<void> {
    await sleep(250, undefined, { signal });
    for (const [daemon, child] of this.running) if (hasExited(child)) throw this.failure(daemon);
  }

  /** The NodeManager goes first, while it can still report the containers that it ends. */
  async stop(): Promise<void> {
    for (const child of [...this.running.values()].reverse()) {
      if (hasExited(child)) continue;
      const killTimer = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
      child.kill();
      await once(child, "exit");
      clearTimeout(killTimer);
    }
  }

  private launch(daemon: Daemon, ...args: string[]): ChildProcess {
    const { JAVA_HOME, HADOOP_CONF_DIR, HADOOP_COMMON_HOME } = this.env;
    const jars = ["common", "mapreduce"].map((part) => `${HADOOP_COMMON_HOME}/share/hadoop/${part}/*`);
    const log = openSync(this.logOf(daemon), "a");
    const child = spawn(
      `${JAVA_HOME}/bin/java`,
      [...JAVA_OPTIONS, "-cp", [HADOOP_CONF_DIR, ...jars].join(":"), MAIN_CLASSES[daemon], ...args],
      // Detached, so that Ctrl-C reaches only us and the daemons stop in order.
      {
        cwd: this.dir,
        env: { PATH: "/usr/bin:/bin", LANG: "C.UTF-8", ...this.env },
        stdio: ["ignore", log, log],
        detached: true,
      },
    );
    this.running.set(daemon, child);
    return child;
  }

  private async isReady(): Promise<boolean> {
    const answers = async (url: string, pattern: RegExp) => pattern.test(await (await fetch(url)).text());
    return Promise.all([
      answers(`${this.nameNode}/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState`, /"NumLiveDataNodes" : 1/),
      answers(`${this.resourceManager}/ws/v1/cluster/metrics`, /activeNodes\W+1/),
    ]).then(
      (results) => results.every(Boolean),
      () => false,
    );
  }

  private failure(daemon: Daemon): Error {
    const tail = readFileSync(this.logOf(daemon), "utf8").slice(-4000);
    return new Error(`The ${daemon} stopped. Its log ends:\n${tail}`);
  }

  private logOf(daemon: Daemon): string {
    return join(this.dir, `${daemon}.log`);
  }
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}
