import { describe, expect, test } from "vitest";
import { ClusterAddress } from "../../src/fs/hdfs/cluster-address.ts";
import { formatConfiguration } from "../../src/fs/hdfs/configuration.ts";
import { whyNotShippable } from "../../src/runner/yarn/hadoop/node-runtime.ts";
import { scratch } from "../support/files.ts";

function daemons(options, pathAuthority, env = {}) {
  const address = new ClusterAddress(options, pathAuthority, env);
  return [address.nameNodes(), address.resourceManagers()];
}

function usualPorts(host) {
  return [[`http://${host}:9870`, `http://${host}:50070`], [`http://${host}:8088`]];
}

function confDir(settings) {
  return { HADOOP_CONF_DIR: scratch({ "core-site.xml": formatConfiguration(settings) }) };
}

describe("a cluster's address", () => {
  test.for(["a.example", "a.example:9000", "hdfs://a.example:9000/", "http://a.example:8088"])(
    "%s names a host",
    (cluster) => {
      expect(daemons({ cluster })).toEqual(usualPorts("a.example"));
    },
  );

  test("a path wins over an option, an option over the environment, and that over HADOOP_CONF_DIR", () => {
    const site = confDir({ "fs.defaultFS": "hdfs://d.example:9000", "dfs.namenode.http-address": "0.0.0.0:1" });
    const env = { ...site, MRJOIN_CLUSTER: "c.example" };
    expect(daemons({ cluster: "b.example", namenode: "b.example:2" }, "a.example:9000", env)).toEqual(
      usualPorts("a.example"),
    );
    expect(daemons({ cluster: "b.example" }, "", env)).toEqual(usualPorts("b.example"));
    expect(daemons({}, "", env)).toEqual(usualPorts("c.example"));
    expect(daemons({}, "", site)).toEqual([["http://d.example:1"], ["http://d.example:8088"]]);
  });

  test("both members of a high-availability pair are candidates", () => {
    const env = confDir({
      "fs.defaultFS": "hdfs://pair",
      "dfs.ha.namenodes.pair": "one, two",
      "dfs.namenode.http-address.pair.one": "a.example:50070",
      // biome-ignore lint/suspicious/noTemplateCurlyInString: Hadoop's own syntax
      "dfs.namenode.http-address.pair.two": "${second}:50070",
      second: "b.example",
      "yarn.resourcemanager.ha.rm-ids": "x,y",
      "yarn.resourcemanager.hostname.x": "a.example",
      "yarn.resourcemanager.hostname.y": "b.example",
    });
    expect(daemons({}, "pair", env)).toEqual([
      ["http://a.example:50070", "http://b.example:50070"],
      ["http://a.example:8088", "http://b.example:8088"],
    ]);
  });

  test("none, or a malformed one, is an error that says what to give", () => {
    expect(() => daemons({})).toThrow(/pass --cluster HOST/);
    expect(() => daemons({ cluster: "two words" })).toThrow(/is not an address/);
    const env = { HADOOP_CONF_DIR: scratch({ "core-site.xml": "<configuration><property></configuration>" }) };
    expect(() => daemons({}, "", env)).toThrow(/core-site\.xml: .* unset HADOOP_CONF_DIR/);
  });
});

test.for([
  ["linux", "x64", false, { Name: "Linux", Arch: "amd64" }, undefined],
  ["linux", "arm64", false, undefined, undefined],
  [
    "linux",
    "x64",
    false,
    { Name: "Linux", Arch: "aarch64" },
    "it is built for linux-x64 and the cluster is linux-arm64",
  ],
  [
    "darwin",
    "arm64",
    false,
    { Name: "Linux", Arch: "amd64" },
    "it is built for darwin-arm64 and the cluster is linux-x64",
  ],
  ["win32", "x64", false, undefined, "it is built for win32-x64 and the cluster is linux-x64"],
  ["linux", "x64", true, undefined, expect.stringContaining("shared library")],
])("whether a Node for %s-%s (shared: %s) can be shipped to %j", ([platform, arch, shared, system, reason]) => {
  expect(whyNotShippable({ platform, arch, shared }, system)).toEqual(reason);
});
