import type { IncomingMessage } from "node:http";
import { posix } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { EnvironmentError } from "../../errors/errors.ts";
import type { HdfsAccess, HdfsRef } from "./hdfs-ref.ts";
import { failedWith, HttpError, isUnreachable, type Request, readText, send, socketFault } from "./http.ts";
import { fetchJson, type Query, WebService } from "./web-service.ts";

export interface HdfsStatus {
  path: string;
  type: "FILE" | "DIRECTORY" | "SYMLINK";
  length: number;
  modificationTime: number;
  owner: string;
  permission: string;
}

/** Bytes, or a way to read them from their start, so that a failed upload can be repeated. */
export type Content = string | Uint8Array | (() => Readable);

const clients = new Map<string, WebHdfs>();

type ListedStatus = Omit<HdfsStatus, "path"> & { pathSuffix: string };

/** HDFS over its REST interface. Paths are absolute and plain text. Every call outlasts passing faults. */
export class WebHdfs {
  readonly nameNode: WebService;
  /** DataNodes that this machine cannot reach by their own name, and reached on the NameNode's host instead. */
  readonly rerouted = new Set<string>();
  readonly access: HdfsAccess;

  /** One client serves all who use the same NameNodes, so that they are searched once. */
  static at({ nameNodes, user }: HdfsAccess): WebHdfs {
    const key = JSON.stringify([nameNodes, user]);
    const client = clients.get(key) ?? new WebHdfs({ nameNodes, user });
    clients.set(key, client);
    return client;
  }

  private constructor(access: HdfsAccess) {
    this.access = access;
    const { nameNodes, user } = access;
    this.nameNode = new WebService({
      name: "NameNode",
      candidates: nameNodes,
      user,
      probe: { path: restPath("/"), query: { op: "GETFILESTATUS" } },
      remedy: "Check the host and that HDFS is running, or give its web address with --namenode URL.",
    });
  }

  /** Lists of candidates may differ and still lead to one NameNode. */
  async isSameAs(other: WebHdfs): Promise<boolean> {
    return (await this.nameNode.origin()) === (await other.nameNode.origin());
  }

  async status(path: string): Promise<HdfsStatus | undefined> {
    try {
      const reply = await this.nameNode.json<{ FileStatus: ListedStatus }>(restPath(path), { op: "GETFILESTATUS" });
      return { ...reply.FileStatus, path };
    } catch (error) {
      if (failedWith(error, "FileNotFoundException")) return undefined;
      throw error;
    }
  }

  /** A folder's entries in name order, or a file by itself. */
  async list(path: string): Promise<HdfsStatus[]> {
    type Listing = { FileStatuses: { FileStatus: ListedStatus[] } };
    const reply = await this.nameNode.json<Listing>(restPath(path), { op: "LISTSTATUS" });
    return reply.FileStatuses.FileStatus.map((status) => ({ ...status, path: posix.join(path, status.pathSuffix) }));
  }

  /** Makes the missing parents too, with the same permission. */
  async mkdir(path: string, permission = "755"): Promise<void> {
    await this.nameNode.json(restPath(path), { op: "MKDIRS", permission }, { method: "PUT" });
  }

  async chmod(path: string, permission: string): Promise<void> {
    await this.nameNode.json(restPath(path), { op: "SETPERMISSION", permission }, { method: "PUT" });
  }

  /** The nodes that hold the byte at `offset`. It is only a hint, so a gateway that cannot tell gives none. */
  async hostsOf(path: string, offset: number): Promise<string[]> {
    type Reply = { LocatedBlocks: { locatedBlocks: { locations: { hostName: string }[] }[] } };
    const query = { op: "GET_BLOCK_LOCATIONS", offset, length: 1 };
    const reply = await this.nameNode.json<Reply>(restPath(path), query).catch(() => undefined);
    return reply?.LocatedBlocks.locatedBlocks[0]?.locations.map(({ hostName }) => hostName) ?? [];
  }

  async remove(path: string, { recursive }: { recursive: boolean }): Promise<void> {
    await this.nameNode.json(restPath(path), { op: "DELETE", recursive }, { method: "DELETE" });
  }

  /** Atomic. Unlike HDFS's plain rename, it never moves `from` into a folder that is at `to`. */
  rename(from: string, to: string, { overwrite = false } = {}): Promise<void> {
    const query = { op: "RENAME", destination: to, renameoptions: overwrite ? "OVERWRITE" : "NONE" };
    return this.nameNode.attempt(async (origin, isRetry) => {
      // The fault may have cost only the answer.
      if (isRetry && !(await this.status(from)) && (await this.status(to))) return;
      await fetchJson(this.nameNode.url(origin, restPath(from), query), { method: "PUT" });
    });
  }

  /** Creates or replaces a file, and its missing parents. */
  write(path: string, content: Content): Promise<void> {
    const open = typeof content === "function" ? content : () => Readable.from([content]);
    return this.nameNode.attempt(async (origin) => {
      const query = { op: "CREATE", overwrite: true, permission: "644" };
      const { reply, url } = await this.viaDataNode(origin, path, query, "PUT", open);
      await readText(url, reply);
    });
  }

  /** The bytes from `start` up to `end`, which must not lie beyond the file's. A broken transfer is resumed. */
  async *read(path: string, start: number, end: number): AsyncGenerator<Buffer> {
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

  refTo({ path, length, modificationTime }: HdfsStatus, name = `hdfs://${path}`): HdfsRef {
    return { name, size: length, hdfs: { ...this.access, path, modificationTime } };
  }

  /** All of a small file, if it exists. */
  async readText(path: string): Promise<string | undefined> {
    const file = await this.status(path);
    return file && text(this.read(path, 0, file.length));
  }

  /** Yields at least up to `end`, or throws. */
  private async *transfer(origin: string, path: string, offset: number, end: number): AsyncGenerator<Buffer> {
    const { reply, url } = await this.viaDataNode(origin, path, { op: "OPEN", offset, length: end - offset }, "GET");
    try {
      yield* reply;
    } catch (error) {
      throw socketFault(url, error as Error);
    }
    throw new EnvironmentError(`hdfs://${path} got shorter while it was being read`);
  }

  /** The NameNode holds no data: it names a DataNode, often by a host name that only the cluster knows. */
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
