import { spawnSync } from "node:child_process";

// A network namespace hides the ports that Hadoop binds on every interface. A PID namespace makes Linux kill every
// container when the cluster stops. A UTS namespace gives it a host name that resolves to loopback.
const isRoot = process.getuid?.() === 0;
const UNSHARE = [...(isRoot ? [] : ["--map-root-user"]), "--net", "--uts", "--pid", "--mount-proc", "--kill-child"];
// The shell stays, as the first process, to reap orphans.
const SET_UP = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && hostname localhost && "$@"; exit $?';

/** The command line that runs `command` in new namespaces. */
export function isolated(command: string[]): string[] {
  return ["unshare", ...UNSHARE, "sh", "-c", SET_UP, "sh", ...command];
}

export function canIsolate(): boolean {
  const [program = "", ...args] = isolated(["true"]);
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}

/** The command line that runs `command` in the network of the process `pid`. */
export function inNamespacesOf(pid: number, command: string[]): string[] {
  const user = isRoot ? [] : ["--user", "--preserve-credentials"];
  return ["nsenter", "--target", String(pid), ...user, "--net", "--uts", ...command];
}
