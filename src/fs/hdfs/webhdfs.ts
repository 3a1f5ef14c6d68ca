import type { IncomingMessage } from "node:http";
import { posix } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { EnvironmentError } from "../../errors/errors.ts";
import {
  type ClusterOptions,
  type Content,
  type FileStatus,
  type FileSystem,
  type FileSystemSpec,
  Path,
  type Source,
} from "../file-system.ts";
import { replaceInTwoSteps } from "../replace.ts";
import { ClusterAddress, type HdfsAccess, splitHdfsUrl } from "./cluster-address.ts";
import { setting } from "./configuration.ts";
import { HdfsPermissions } from "./hdfs-permissions.ts";
import { HdfsSource } from "./hdfs-source.ts";
import { failedWith, HttpError, isUnreachable, type Request, readText, send, socketError } from "./http.ts";
import { parseUmask, UMASK_SETTING } from "./modes.ts";
import { fetchJson, type Query, WebService } from "./web-service.ts";

/** A file's status as WebHDFS gives it. */
interface RestStatus {
  pathSuffix: string;
  type: "FILE" | "DIRECTORY" | "SYMLINK";
  length: number;
  modificationTime: number;
  owner: string;
  group: string;
  permission: string;
  aclBit?: boolean;
}

/** How some operations report a failure, with the status 200. */
type Outcome = { boolean?: boolean } | undefined;

/** The modes before the umask is applied. */
const NEW_FILE = 0o666;
const NEW_FOLDER = 0o777;

const clients = new Map<string, WebHdfs>();

/** Takes a URL, an absolute path, or a path from the user's home folder. */
export function parseUrl(url: string, options: ClusterOptions): Path {
  const { authority, path } = splitHdfsUrl(url) ?? { authority: "", path: url };
  const address = new ClusterAddress(options, authority);
  return new Path(WebHdfs.at(address.hdfsAccess()), posix.resolve("/user", address.user, path), `hdfs://${authority}`);
}

export function fromSpec(spec: FileSystemSpec): WebHdfs {
  return WebHdfs.at(spec as WebHdfs["spec"]);
}

/** HDFS over its REST interface. Paths are absolute and plain text. Every call is retried after a transient error. */
export class WebHdfs implements FileSystem {
  readonly spec: FileSystemSpec & HdfsAccess;
  readonly isLocal = false;
  readonly paths = posix;
  readonly permissions = new HdfsPermissions(this.call.bind(this));
  readonly nameNode: WebService;
  /** DataNodes that this machine cannot reach by their own name, and reached on the NameNode's host instead. */
  readonly rerouted = new Set<string>();
  private umask: Promise<number> | undefined;

  /** Returns one shared client for each set of NameNodes and user, so that the active one is located only once. */
  static at(access: HdfsAccess): WebHdfs {
    const { nameNodes, user, umask } = access;
    return clients.getOrInsertComputed(JSON.stringify([nameNodes, user, umask]), () => new WebHdfs(access));
  }

  private constructor({ nameNodes, user, umask }: HdfsAccess) {
    this.spec = { scheme: "hdfs", nameNodes, user, umask };
    this.nameNode = new WebService({
      name: "NameNode",
      candidates: nameNodes,
      user,
      probe: { path: restPath("/"), query: { op: "GETFILESTATUS" } },
      remedy: "Check the host and that HDFS is running, or give its web address with --namenode URL.",
    });
  }

  /** Compares the active NameNodes, since different lists of candidates may lead to the same one. */
  async isSameAs(other: WebHdfs): Promise<boolean> {
    return (await this.nameNode.origin()) === (await other.nameNode.origin());
  }

  pathTo(path: string): Path {
    return new Path(this, path, "hdfs://");
  }

  realPath(path: string): string {
    return path;
  }

  async stat(path: string): Promise<FileStatus | undefined> {
    try {
      const reply = await this.nameNode.json<{ FileStatus: RestStatus }>(restPath(path), { op: "GETFILESTATUS" });
      return statusOf(path, reply.FileStatus);
    } catch (error) {
      if (failedWith(error, "FileNotFoundException")) return undefined;
      throw error;
    }
  }

  async list(folder: string): Promise<FileStatus[]> {
    type Listing = { FileStatuses: { FileStatus: RestStatus[] } };
    const reply = await this.nameNode.json<Listing>(restPath(folder), { op: "LISTSTATUS" });
    return reply.FileStatuses.FileStatus.map((status) => statusOf(posix.join(folder, status.pathSuffix), status));
  }

  open({ path, size }: Pick<FileStatus, "path" | "size">): Source {
    return new HdfsSource(size, (start, end) => this.read(path, start, end));
  }

  async mkdir(path: string, mode?: number): Promise<void> {
    const query = { op: "MKDIRS", ...(await this.modeQuery(mode, NEW_FOLDER)) };
    if ((await this.call<Outcome>("PUT", path, query))?.boolean === false) throw refusal(`create hdfs://${path}`);
  }

  async moveFrom({ fs, path }: Path, to: string): Promise<boolean> {
    if (!(fs instanceof WebHdfs && (await fs.isSameAs(this)))) return false;
    try {
      await this.rename(path, to);
      return true;
    } catch (error) {
      // HDFS cannot rename across the boundary of an encryption zone.
      if (failedWith(error, "IOException")) return false;
      throw error;
    }
  }

  /** The hosts that store the byte at `offset`. Locality is only a hint, so a failed request returns none. */
  async hostsOf(path: string, offset: number): Promise<string[]> {
    type Reply = { LocatedBlocks: { locatedBlocks: { locations: { hostName: string }[] }[] } };
    const query = { op: "GET_BLOCK_LOCATIONS", offset, length: 1 };
    const reply = await this.nameNode.json<Reply>(restPath(path), query).catch(() => undefined);
    return reply?.LocatedBlocks.locatedBlocks[0]?.locations.map(({ hostName }) => hostName) ?? [];
  }

  async remove(path: string): Promise<void> {
    const outcome = await this.call<Outcome>("DELETE", path, { op: "DELETE", recursive: true });
    if (outcome?.boolean === false && (await this.stat(path))) throw refusal(`remove hdfs://${path}`);
  }

  /** Unlike HDFS's plain rename, it never leaves `from` inside a folder that is at `to`. */
  async rename(from: string, to: string, { overwrite = false } = {}): Promise<void> {
    const isDone = await this.requestRename(from, to, overwrite);
    if (isDone === undefined) return;
    const there = await this.stat(to);
    if (isDone) {
      const inside = posix.join(to, posix.basename(from));
      if (there?.type !== "folder" || !(await this.stat(inside))) return;
      await this.requestRename(inside, from, false);
    } else if (overwrite && there?.type === "file") return replaceInTwoSteps(this.pathTo(from), this.pathTo(to));
    if (!there) throw refusal(`rename hdfs://${from} to hdfs://${to}`);
    throw new HttpError(`hdfs://${to} already exists`, "FileAlreadyExistsException", false);
  }

  /** A NameNode obeys the options, and gives no result. HttpFS does a plain rename, and says whether that worked. */
  private requestRename(from: string, to: string, overwrite: boolean): Promise<boolean | undefined> {
    const query = { op: "RENAME", destination: to, renameoptions: overwrite ? "OVERWRITE" : "NONE" };
    return this.nameNode.attempt(async (origin, isRetry) => {
      // The earlier attempt may have succeeded, with only its response lost.
      if (isRetry && !(await this.stat(from)) && (await this.stat(to))) return true;
      return (await fetchJson<Outcome>(this.nameNode.url(origin, restPath(from), query), { method: "PUT" }))?.boolean;
    });
  }

  /** Makes the missing parents too. */
  async create(path: string, content: Content, mode?: number): Promise<void> {
    const query = { op: "CREATE", overwrite: true, ...(await this.modeQuery(mode, NEW_FILE)) };
    let sentBytes: number | undefined;
    async function* counted(): AsyncGenerator<string | Uint8Array> {
      let bytes = 0;
      for await (const chunk of typeof content === "function" ? content() : [content]) {
        bytes += Buffer.byteLength(chunk);
        yield chunk;
      }
      sentBytes = bytes;
    }
    await this.nameNode.attempt(async (origin) => {
      const open = (): Readable => Readable.from(counted(), { highWaterMark: 1 });
      const { reply, url } = await this.viaDataNode(origin, path, query, "PUT", open);
      await readText(url, reply);
    });
    // Hadoop 2.7's DataNode reports success even if it could not write.
    if (sentBytes === undefined || (await this.stat(path))?.size !== sentBytes) {
      throw new EnvironmentError(`HDFS did not store all of hdfs://${path}; check the quota and the DataNodes' space`);
    }
  }

  private call<T>(method: Request["method"], path: string, query: Query): Promise<T> {
    return this.nameNode.json<T>(restPath(path), query, { method });
  }

  /** WebHDFS leaves the umask to its client. Under a default ACL, Hadoop 3 takes the unmasked mode instead. */
  private async modeQuery(mode: number | undefined, unmasked: number): Promise<Query> {
    if (mode !== undefined) return { permission: mode.toString(8) };
    this.umask ??= this.findUmask().catch((error) => {
      this.umask = undefined;
      throw error;
    });
    return { permission: (unmasked & ~(await this.umask)).toString(8), unmaskedpermission: unmasked.toString(8) };
  }

  private async findUmask(): Promise<number> {
    if (this.spec.umask) return parseUmask(this.spec.umask);
    const settings = await this.nameNode.settings().catch((error) => {
      if (error instanceof HttpError && error.isTransient) throw error;
      // A gateway may have no such page.
      return new Map();
    });
    return parseUmask(setting(settings, UMASK_SETTING));
  }

  /** The bytes from `start` up to `end`, which must not lie beyond the file's. A broken transfer is resumed. */
  private async *read(path: string, start: number, end: number): AsyncGenerator<Buffer> {
    let position = start;
    let transfer: AsyncIterator<Buffer> | undefined;
    try {
      while (position < end) {
        const chunk = await this.nameNode.attempt(async (origin, isRetry) => {
          if (isRetry || !transfer) transfer = this.transfer(origin, path, position, end);
          return (await transfer.next()).value as Buffer;
        });
        position += chunk.length;
        yield chunk;
      }
    } finally {
      await transfer?.return?.();
    }
  }

  /** Reads a whole small file, or returns undefined if it does not exist. */
  async readText(path: string): Promise<string | undefined> {
    const file = await this.stat(path);
    return file && text(this.read(path, 0, file.size));
  }

  /** One request for a range. The caller stops at `end`, so a response that runs out is an error. */
  private async *transfer(origin: string, path: string, offset: number, end: number): AsyncGenerator<Buffer> {
    const { reply, url } = await this.viaDataNode(origin, path, { op: "OPEN", offset, length: end - offset }, "GET");
    try {
      yield* reply;
    } catch (error) {
      throw socketError(url, error as Error);
    }
    throw new EnvironmentError(`hdfs://${path} got shorter while it was being read`);
  }

  /** Follows the NameNode's redirect to a DataNode, whose host name often resolves only inside the cluster. */
  private async viaDataNode(
    origin: string,
    path: string,
    query: Query,
    method: Request["method"],
    body?: () => Readable,
  ): Promise<{ reply: IncomingMessage; url: URL }> {
    const nameNode = this.nameNode.url(origin, restPath(path), query);
    const redirect = await send(nameNode, { method });
    // A gateway such as HttpFS serves reads itself.
    if (!redirect.headers.location && !body) return { reply: redirect, url: nameNode };
    await readText(nameNode, redirect);
    const named = new URL(redirect.headers.location ?? "", nameNode);
    const onMaster = Object.assign(new URL(named), { hostname: nameNode.hostname });
    const ask = async (url: URL) => ({ url, reply: await send(url, { method, stream: body?.() }) });
    // A remote cluster's "localhost" is not this machine.
    if (this.rerouted.has(named.host) || isLoopback(named.hostname)) return ask(onMaster);
    try {
      return await ask(named);
    } catch (error) {
      if (!isUnreachable(error)) throw error;
      // Any DataNode serves any file, and small clusters have one on the master.
      const answer = await ask(onMaster).catch((second) => {
        throw isUnreachable(second) ? unreachableDataNode(named, error) : second;
      });
      this.rerouted.add(named.host);
      return answer;
    }
  }
}

function refusal(action: string): EnvironmentError {
  return new EnvironmentError(`cannot ${action}: HDFS refused without a reason; the NameNode's log has one`);
}

function statusOf(path: string, status: RestStatus): FileStatus {
  const { type, length, modificationTime, owner, group, permission, aclBit } = status;
  const mode = Number.parseInt(permission, 8);
  return {
    path,
    type: type === "DIRECTORY" ? "folder" : "file",
    size: length,
    modified: modificationTime,
    mode,
    owner,
    group,
    hasAcl: aclBit,
  };
}

function restPath(path: string): string {
  return `/webhdfs/v1${path.split("/").map(encodeURIComponent).join("/")}`;
}

function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname.startsWith("127.");
}

function unreachableDataNode(url: URL, { reason }: HttpError): HttpError {
  const unknownName = reason === "ENOTFOUND" || reason === "EAI_AGAIN";
  const remedy = unknownName
    ? `Add "ITS-IP-ADDRESS ${url.hostname}" to this machine's hosts file.`
    : `Open port ${url.port} of the DataNodes to this machine.`;
  return new HttpError(
    `the NameNode points to the DataNode ${url.host}, which cannot be reached (${reason}). ${remedy}`,
    reason,
    !unknownName,
  );
}
