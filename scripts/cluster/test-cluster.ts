import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { installDistribution } from "./distribution.ts";
import { canIsolate, isolated } from "./namespace.ts";

/** A running cluster. Commands run beside it find this, as JSON, in MRJOIN_TEST_CLUSTER. */
export interface TestCluster {
  version: string;
  /** Its data and logs; removed when it stops. */
  dir: string;
  pid: number;
  isolated: boolean;
  nameNode: string;
  resourceManager: string;
  /** The environment of a Java client. */
  env: Record<string, string>;
}

interface StartedCluster {
  cluster: TestCluster;
  /** Settles with the exit status once the daemons and their data are gone. */
  stopped: Promise<number>;
}

const SERVE = fileURLToPath(new URL("serve.ts", import.meta.url));
const stateFileOf = (version: string) =>
  fileURLToPath(new URL(`../../.cache/cluster-${version}.json`, import.meta.url));

export function findCluster(version: string): TestCluster | undefined {
  if (!existsSync(stateFileOf(version))) return undefined;
  const cluster: TestCluster = JSON.parse(readFileSync(stateFileOf(version), "utf8"));
  try {
    process.kill(cluster.pid, 0);
    return existsSync(cluster.dir) ? cluster : undefined;
  } catch {
    return undefined;
  }
}

/** Starts a cluster, which runs until `stop` aborts. */
export async function startCluster(version: string, isolate: boolean, stop: AbortSignal): Promise<StartedCluster> {
  if (isolate && !canIsolate()) {
    throw new Error(
      "Cannot make a network namespace: that takes Linux, unshare, ip, and root or user namespaces.\n" +
        "Without one, anyone who reaches this machine can run commands as you through Hadoop's open ports.\n" +
        "To accept that: npm run cluster -- --no-namespace",
    );
  }
  const distribution = installDistribution(version);
  const dir = mkdtempSync(join(tmpdir(), "mrjoin-cluster-"));
  const serve = [process.execPath, ...process.execArgv, SERVE, JSON.stringify({ distribution, dir })];
  const [program = "", ...args] = isolate ? isolated(serve) : serve;
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], detached: true });
  stop.addEventListener("abort", () => child.stdin.end());
  const stopped = once(child, "exit").then(([status]) => {
    for (const path of [dir, stateFileOf(version)]) rmSync(path, { recursive: true, force: true });
    return status ?? 1;
  });
  for await (const line of createInterface(child.stdout)) {
    const cluster: TestCluster = { version, dir, pid: child.pid, isolated: isolate, ...JSON.parse(line) };
    mkdirSync(dirname(stateFileOf(version)), { recursive: true });
    writeFileSync(stateFileOf(version), JSON.stringify(cluster));
    return { cluster, stopped };
  }
  await stopped;
  throw new Error(`Hadoop ${version} did not start`);
}
