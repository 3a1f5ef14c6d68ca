import { userInfo } from "node:os";
import { UsageError } from "../../errors/errors.ts";
import type { ClusterOptions } from "../file-system.ts";
import { listSetting, readSiteFiles, type Settings, setting } from "./configuration.ts";
import { UMASK_SETTING } from "./modes.ts";

/** The candidate web addresses of an HDFS's NameNode, and the user to act as. */
export interface HdfsAccess {
  nameNodes: string[];
  user: string;
  /** Hadoop's setting for new files. Without it, the NameNode's own applies. */
  umask?: string;
}

const CLUSTER_VARIABLES = {
  cluster: "MRJOIN_CLUSTER",
  namenode: "MRJOIN_NAMENODE",
  resourcemanager: "MRJOIN_RESOURCEMANAGER",
  user: "HADOOP_USER_NAME",
} as const satisfies Record<keyof ClusterOptions, string>;

/** The default web ports of Hadoop 3 and Hadoop 2. */
export const NAMENODE_PORTS = [9870, 50070];
const RESOURCEMANAGER_PORT = 8088;
const NO_CLUSTER = "no cluster is named; pass --cluster HOST, or set MRJOIN_CLUSTER or HADOOP_CONF_DIR";

/** Derives the candidate addresses of a cluster's daemons from options and settings, without any network request. */
export class ClusterAddress {
  readonly user: string;
  /** The settings in HADOOP_CONF_DIR, or none if they describe a different cluster from the one named. */
  readonly site: Settings;
  /** The file system's `HOST:PORT`, `HOST` or name service, when known. */
  readonly authority: string | undefined;
  private readonly namenode: string | undefined;
  private readonly resourcemanager: string | undefined;

  /** `pathAuthority` comes from a path such as `hdfs://HOST:9000/x`, which names a cluster by itself. */
  constructor(options: ClusterOptions = {}, pathAuthority = "", env: NodeJS.ProcessEnv = process.env) {
    const option = (name: keyof ClusterOptions) => options[name] || env[CLUSTER_VARIABLES[name]] || undefined;
    const site = env.HADOOP_CONF_DIR ? readSiteFiles(env.HADOOP_CONF_DIR) : new Map<string, string>();
    const configured = (setting(site, "fs.defaultFS") ?? setting(site, "fs.default.name"))?.match(
      /^hdfs:\/\/([^/]+)/,
    )?.[1];
    const cluster = option("cluster");
    const defaultAuthority = cluster ? authorityOf(cluster) : configured;
    const isDefaultCluster = !pathAuthority || !defaultAuthority || sameHost(pathAuthority, defaultAuthority);
    this.authority = pathAuthority || defaultAuthority;
    this.site = !configured || !this.authority || sameHost(configured, this.authority) ? site : new Map();
    this.namenode = isDefaultCluster ? option("namenode") : undefined;
    this.resourcemanager = isDefaultCluster ? option("resourcemanager") : undefined;
    this.user = option("user") ?? userInfo().username;
  }

  get isNamed(): boolean {
    return Boolean(this.authority ?? this.namenode ?? this.resourcemanager);
  }

  hdfsAccess(): HdfsAccess {
    return { nameNodes: this.nameNodes(), user: this.user, umask: setting(this.site, UMASK_SETTING) };
  }

  nameNodes(): string[] {
    if (this.namenode) return webAddresses(this.namenode);
    const { site, authority } = this;
    const scheme = setting(site, "dfs.http.policy") === "HTTPS_ONLY" ? "https" : "http";
    const members = listSetting(site, `dfs.ha.namenodes.${authority}`).map((id) => `.${authority}.${id}`);
    const configured = this.configured(scheme, `dfs.namenode.${scheme}-address`, members);
    return configured.length > 0 ? configured : NAMENODE_PORTS.map((port) => `http://${this.host()}:${port}`);
  }

  resourceManagers(): string[] {
    if (this.resourcemanager) return webAddresses(this.resourcemanager);
    const { site } = this;
    const secure = setting(site, "yarn.http.policy") === "HTTPS_ONLY";
    const members = listSetting(site, "yarn.resourcemanager.ha.rm-ids").map((id) => `.${id}`);
    const name = `yarn.resourcemanager.webapp.${secure ? "https." : ""}address`;
    const configured = this.configured(secure ? "https" : "http", name, members);
    if (configured.length > 0) return configured;
    const hosts = (members.length > 0 ? members : [""]).map((id) =>
      setting(site, `yarn.resourcemanager.hostname${id}`),
    );
    return hosts.map((host) => this.reachable(`http://${host ?? "0.0.0.0"}:${RESOURCEMANAGER_PORT}`));
  }

  private configured(scheme: string, name: string, members: string[]): string[] {
    const values = (members.length > 0 ? members : [""]).flatMap((id) => setting(this.site, name + id) ?? []);
    return values.map((address) => this.reachable(`${scheme}://${address}`));
  }

  /** A daemon that listens on every interface is taken to be on the master. */
  private reachable(url: string): string {
    return url.replace(/(?<=\/\/)(0\.0\.0\.0|\$\{.*\})(?=:)/, () => this.host());
  }

  private host(): string {
    const known = this.authority ?? (this.namenode ?? this.resourcemanager)?.split(",")[0];
    if (!known) throw new UsageError(NO_CLUSTER);
    return parseAddress(known).hostname;
  }
}

function parseAddress(address: string): URL {
  const url = address.includes("://") ? address : `http://${address}`;
  if (URL.canParse(url) && new URL(url).hostname) return new URL(url);
  throw new UsageError(
    `${JSON.stringify(address)} is not an address; give a host name, or a URL such as hdfs://HOST:9000`,
  );
}

function authorityOf(cluster: string): string {
  const { protocol, host, hostname } = parseAddress(cluster);
  return protocol === "hdfs:" ? host : hostname;
}

function sameHost(a: string, b: string): boolean {
  return parseAddress(a).hostname === parseAddress(b).hostname;
}

function webAddresses(list: string): string[] {
  return list.split(",").map((address) => parseAddress(address.trim()).href.replace(/\/$/, ""));
}

/** As in Hadoop, the path is plain text: `%20` is three characters, and `?` and `#` are nothing special. */
export function splitHdfsUrl(url: string): { authority: string; path: string } | undefined {
  const [isUrl, authority = "", path = "/"] = /^hdfs:(?:\/\/([^/]*))?(\/.*)?$/is.exec(url) ?? [];
  return isUrl ? { authority, path } : undefined;
}
