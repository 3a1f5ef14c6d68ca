import { spawn } from "node:child_process";
import { once } from "node:events";
import { Command } from "commander";
import { inNamespacesOf } from "./namespace.ts";
import { findCluster, startCluster, type TestCluster } from "./test-cluster.ts";

const program = new Command("npm run cluster --")
  .description("Run a one-node Hadoop cluster until Ctrl-C, or run a command beside it.")
  .argument("[command...]", "a client to run; if no cluster is up, one is started for it and then stopped")
  .option("--hadoop <version>", "the Hadoop release, such as 2.10.2", "3.5.0")
  .option("--no-namespace", "use this machine's network, where Hadoop listens on every interface with no password")
  .passThroughOptions()
  .parse();

async function runClient(cluster: TestCluster, command: string[], signal: AbortSignal): Promise<number> {
  const [name = "", ...args] = cluster.isolated ? inNamespacesOf(cluster.pid, command) : command;
  const env = { ...process.env, MRJOIN_CLUSTER: "localhost", MRJOIN_TEST_CLUSTER: JSON.stringify(cluster) };
  const client = spawn(name, args, { env, cwd: process.env.INIT_CWD, stdio: "inherit" });
  signal.addEventListener("abort", () => client.kill());
  const [status] = await once(client, "exit");
  return status ?? 1;
}

async function main(command: string[], { hadoop, namespace }: { hadoop: string; namespace: boolean }): Promise<number> {
  const stop = new AbortController();
  let clientRuns = false;
  // While a client runs, Ctrl-C stops only the client, so that it can still reach the cluster to clean up.
  process.on("SIGINT", () => clientRuns || stop.abort());
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  const running = findCluster(hadoop);
  if (running && command.length === 0)
    throw new Error(`Hadoop ${hadoop} is already running, as process ${running.pid}`);
  const { cluster, stopped } = running
    ? { cluster: running, stopped: 0 }
    : await startCluster(hadoop, namespace, stop.signal);
  if (command.length === 0) {
    console.error(`Hadoop ${hadoop} is up, with its logs in ${cluster.dir}. Ctrl-C stops it and removes its data.`);
    console.error(`In another terminal: npm run cluster -- --hadoop ${hadoop} npx mrjoin cluster check`);
    return stopped;
  }
  clientRuns = true;
  try {
    return await runClient(cluster, command, stop.signal);
  } finally {
    stop.abort();
    await stopped;
  }
}

try {
  process.exitCode = await main(program.args, program.opts());
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
