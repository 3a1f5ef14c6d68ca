import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { defines, mrjoin } from "../support/command.ts";
import { readFolder } from "../support/files.ts";

if (!process.env.MRJOIN_TEST_CLUSTER) throw new Error("These tests need a cluster: run them with npm run test:cluster");
export const cluster = JSON.parse(process.env.MRJOIN_TEST_CLUSTER);

export const ON_YARN = ["--runner", "yarn"];
/** For a job that is meant to fail. */
export const NO_RETRIES = defines({ "mapreduce.map.maxattempts": 1, "mapreduce.reduce.maxattempts": 1 });

/** A client machine: no java, no hadoop, no program at all on its PATH, and a user who does not own HDFS. */
export const CLIENT = { PATH: "/nonexistent", JAVA_HOME: "", HADOOP_CONF_DIR: "", HADOOP_USER_NAME: "student" };

export function client(cwd, args, { env, ...options } = {}) {
  return mrjoin(cwd, args, { ...options, env: { ...CLIENT, ...env } });
}

/** Runs a command that must succeed, and returns what it printed. */
export async function succeed(cwd, args, options) {
  const result = await client(cwd, args, options);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

export function newFolder() {
  return `/user/student/${randomUUID()}`;
}

/** Copies local files into a new folder in HDFS, and returns its URL. */
export async function uploaded(cwd, ...files) {
  const folder = newFolder();
  await succeed(cwd, ["fs", "put", ...files, `${folder}/`]);
  return `hdfs://${folder}`;
}

/** The text of every file in a folder of HDFS, by name. */
export async function fetched(cwd, url) {
  const name = randomUUID();
  await succeed(cwd, ["fs", "get", url, name]);
  return readFolder(cwd, name);
}

/** Runs a job on YARN with the local output "out", and adds that folder's `files` to the result, if it exists. */
export async function runOnYarn(cwd, job, inputs, options = [], settings = {}) {
  const result = await client(cwd, ["run", job, ...inputs, "out", ...ON_YARN, ...options], settings);
  return { ...result, files: existsSync(join(cwd, "out")) ? readFolder(cwd, "out") : undefined };
}

/** The counters, warnings or account: all that a run says but for the notes that only YARN gives. */
export function summaryOf(stderr) {
  return stderr.replace(/^mrjoin: (running .* on YARN: |map \d+%|still waiting ).*\n/gm, "");
}

/** Asks a daemon directly, as the cluster's owner. */
export async function ask(url) {
  return (await fetch(url, { headers: { accept: "application/json" } })).json();
}

export async function applicationsOf(user) {
  return (await ask(`${cluster.resourceManager}/ws/v1/cluster/apps?user=${user}`)).apps?.app ?? [];
}

/** What a user has in the staging folder, but for the runtimes that are kept there. */
export async function leftovers(user) {
  const { stdout } = await succeed(".", ["fs", "ls", `/tmp/hadoop-yarn/staging/${user}/.staging`, "--user", user]);
  return stdout.split("\n").filter((line) => line && !line.endsWith("/mrjoin-runtimes"));
}

export function newUser() {
  return `user-${randomUUID().slice(0, 8)}`;
}
