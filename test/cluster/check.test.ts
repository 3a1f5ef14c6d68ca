import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { formatConfiguration } from "../../src/fs/hdfs/configuration.ts";
import { defines } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { proxyTo } from "./proxy.ts";
import { applicationsOf, client, cluster, leftovers, NO_RETRIES, newUser, succeed } from "./support.ts";

const CHECK = ["cluster", "check"];

/** A NameNode that names its DataNode by a host that nobody knows, as one in Docker does. */
function nameNodeWithDataNodeAt(changes) {
  return proxyTo(cluster.nameNode, (_request, { headers }) => {
    if (headers.location) headers.location = Object.assign(new URL(headers.location), changes).href;
  });
}

test("it says what it reached, and ships Node only once", async () => {
  const user = newUser();
  const runtimes = ["fs", "ls", `/tmp/hadoop-yarn/staging/${user}/.staging/mrjoin-runtimes`, "--user", user];
  const { stdout } = await succeed(".", [...CHECK, "--user", user]);
  expect(stdout).toContain(`${cluster.nameNode}, Hadoop ${cluster.version}\n`);
  expect(stdout).toContain(`${cluster.resourceManager}, Hadoop ${cluster.version}, 1 node with 8 GB\n`);
  expect(stdout).toContain(`started Node ${process.version}`);
  expect((await succeed(".", runtimes)).stdout).toMatch(/^[^\n]*\/node-[0-9a-f]{64}\n$/);

  const uploads = [];
  const namenode = await proxyTo(cluster.nameNode, ({ url }) => void (url.includes("op=CREATE") && uploads.push(url)));
  await succeed(".", [...CHECK, "--user", user, "--namenode", namenode]);
  expect(uploads.join()).toContain("job.xml");
  expect(uploads.join()).not.toContain("mrjoin-runtimes");
  expect(await leftovers(user)).toEqual([]);
});

test("HADOOP_CONF_DIR alone names the cluster, and the nodes' own Node serves", async () => {
  const env = { MRJOIN_CLUSTER: "", HADOOP_CONF_DIR: cluster.env.HADOOP_CONF_DIR };
  const node = join(scratch(), "it's $the node");
  symlinkSync(process.execPath, node);
  const { stdout } = await succeed(".", [...CHECK, "--node-runtime", node], { env });
  expect(stdout).toContain("hdfs://localhost:9000/tmp/hadoop-yarn/staging/student/.staging, as the user student");
  expect(stdout).toContain("The cluster is ready");
});

test("the environment that a cluster gives its containers is kept", async () => {
  const folder = scratch({
    "mapred-site.xml": formatConfiguration({
      "mapreduce.map.env": `NODE_IS_IN=${dirname(process.execPath)}`,
      // The master starts only if this reaches it.
      "yarn.app.mapreduce.am.env": `JARS=${cluster.env.HADOOP_COMMON_HOME}/share/hadoop/common`,
      "yarn.application.classpath": "$HADOOP_CONF_DIR,$JARS/*",
      "mapreduce.admin.user.env": `JARS=${cluster.env.HADOOP_COMMON_HOME}/share/hadoop/common`,
    }),
    node: '#!/bin/bash\nexec "$NODE_IS_IN/node" "$@"\n',
  });
  chmodSync(join(folder, "node"), 0o755);
  await succeed(".", [...CHECK, "--node-runtime", join(folder, "node")], { env: { HADOOP_CONF_DIR: folder } });
});

test("an archive laid out like Node's own serves, and a DataNode's unknown name is worked around", async () => {
  const folder = scratch({ "node-v0-linux/bin/node": `#!/bin/bash\nexec '${process.execPath}' "$@"\n` });
  chmodSync(join(folder, "node-v0-linux/bin/node"), 0o755);
  execFileSync("tar", ["czf", "node.tar.gz", "node-v0-linux"], { cwd: folder });
  const namenode = await nameNodeWithDataNodeAt({ hostname: "datanode.invalid" });
  const { stdout } = await succeed(folder, [...CHECK, "--node-runtime", "node.tar.gz", "--namenode", namenode]);
  expect(stdout).toMatch(/datanode\.invalid:\d+ cannot be reached by that name/);
  expect(stdout).toContain("The cluster is ready");
});

/** Runs a check whose task cannot start, and returns its message. */
async function failureToStart(options) {
  const user = newUser();
  const { code, stderr } = await client(".", [...CHECK, "--user", user, ...options]);
  expect(code, stderr).toBe(1);
  // The client ended the job. Had it waited for Hadoop's four attempts, the job would have failed by itself.
  expect(await applicationsOf(user)).toMatchObject([{ finalStatus: "KILLED" }]);
  expect(await leftovers(user)).toEqual([]);
  return stderr;
}

/** The option that puts a shell script in the place of Node. */
function scriptAsNode(script) {
  const node = join(scratch({ node: `#!/bin/bash\n${script}\n` }), "node");
  chmodSync(node, 0o755);
  return ["--node-runtime", node];
}

test("a runtime that cannot start is named, with the node's own words", async () => {
  const options = scriptAsNode('echo "node: /lib64/libc.so.6: version \\`GLIBC_2.28\' not found" >&2; exit 1');
  expect(await failureToStart(options)).toMatch(
    /cannot start in a container \(status 1 on Linux .*\n.*GLIBC_2\.28' not found\nPass --node-runtime/,
  );
});

test("a runtime that is too old is named, with its version", async () => {
  expect(await failureToStart(scriptAsNode("echo v24.9.0"))).toMatch(
    /cannot start in a container .*\nIts version is v24\.9\.0, and tasks need Node 26 or later\.\nPass --node-runtime/,
  );
});

test("a launcher that cannot connect to the Pipes port says so", async () => {
  // Bash reads this file before the launcher's first line. Nothing listens on port 1 in the cluster's network.
  const file = join(scratch({ env: "export mapreduce_pipes_command_port=1\n" }), "env");
  expect(await failureToStart(defines({ "mapreduce.map.env": `BASH_ENV=${file}` }))).toMatch(
    /a container cannot connect to Hadoop's Pipes port .*\n.*Connection refused/,
  );
});

test("a task's JVM that cannot start is reported in its own words", async () => {
  const options = defines({ "mapreduce.admin.map.child.java.opts": "-Xms1g" });
  const { code, stderr } = await client(".", [...CHECK, ...options, ...NO_RETRIES]);
  // Hadoop 2 leaves a container's standard error out of its diagnostics.
  expect(stderr).toMatch(cluster.version.startsWith("2.") ? /Exit code: 1/ : /Initial heap size set to a larger value/);
  expect(code).toBe(1);
});

test("a DataNode that cannot be reached is named, with the remedy", async () => {
  const namenode = await nameNodeWithDataNodeAt({ hostname: "datanode.invalid", port: "1" });
  const { code, stderr } = await client(".", [...CHECK, "--namenode", namenode]);
  expect(stderr).toMatch(/the DataNode datanode\.invalid:1, which cannot be reached .* hosts file/);
  expect(code).toBe(1);
});

test("a staging folder that the user cannot write is named, with the remedy", async () => {
  const staging = "<property><name>yarn.app.mapreduce.am.staging-dir</name><value>/locked</value></property>";
  const env = { HADOOP_CONF_DIR: scratch({ "mapred-site.xml": `<configuration>${staging}</configuration>` }) };
  const { code, stderr } = await client(".", CHECK, { env });
  expect(stderr).toMatch(/cannot stage a job in \/locked\/student\/\.staging: Permission denied.*\n.*HADOOP_USER_NAME/);
  expect(code).toBe(1);
});

test.for([
  ["--queue", "nowhere", /unknown queue: nowhere/],
  ["--resourcemanager", cluster.nameNode, /found no ResourceManager.*\n.*--resourcemanager URL/],
])("a wrong %s is explained", async ([option, value, message]) => {
  const { code, stderr } = await client(".", [...CHECK, option, value]);
  expect(stderr).toMatch(message);
  expect(code).toBe(1);
});
