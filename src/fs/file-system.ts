// The file system interface. Globs, copies and the output committer are built on top of it.
import type { posix } from "node:path";

export interface FileStatus {
  path: string;
  /** A pipe, a device and a broken link are special. */
  type: "file" | "folder" | "special";
  size: number;
  /** In milliseconds since 1970. */
  modified: number;
  mode: number;
  owner: string;
  group: string;
  /** Whether `path` is a symbolic link. Only a folder's listing tells. */
  isLink?: boolean;
  /** Whether the file has other names too, through hard links. */
  hasHardLinks?: boolean;
  /** Whether it has an access control list, if the file system reports that with the rest. */
  hasAcl?: boolean;
  /** If the file system has them: a unique id such as the inode, and when the metadata last changed. */
  id?: string;
  metadataChanged?: number;
}

/** A file that is open for random-access reads. */
export interface Source extends Disposable {
  /** Fills all of `into`, which must lie within the file. */
  read(into: Uint8Array, position: number): void | Promise<void>;
}

/** Bytes, or a function that reads them from their start, so that a failed upload can be repeated. */
export type Content = string | Uint8Array | (() => AsyncIterable<Uint8Array>);

/** JSON from which another thread or a container makes the same file system. */
export interface FileSystemSpec {
  scheme: string;
}

/** Owners, modes and access control lists. `Acl` is the file system's own form of such a list. */
export interface Permissions<Acl = unknown> {
  mayWrite(file: FileStatus): Promise<boolean>;
  aclOf(file: FileStatus): Promise<Acl | undefined>;
  /** Sets the owner or the group, and returns whether this user was allowed to. */
  setOwner(path: string, names: { owner?: string; group?: string }): Promise<boolean>;
  /** Also replaces the file's ACL with `acl`, or removes it. */
  setMode(file: FileStatus, mode: number, acl?: Acl): Promise<void>;
}

export interface FileSystem {
  readonly spec: FileSystemSpec;
  /** Whether its paths are this machine's own, which tasks can write to directly. */
  readonly isLocal: boolean;
  /** The `node:path` functions for its paths. */
  readonly paths: typeof posix;
  readonly permissions: Permissions;
  /** Follows links, and gives undefined if nothing is there. */
  stat(path: string): Promise<FileStatus | undefined>;
  /** A folder's entries, in name order. */
  list(folder: string): Promise<FileStatus[]>;
  /** `name` is what messages call the file. */
  open(file: Pick<FileStatus, "path" | "size">, name: string): Source;
  /** Creates or replaces a file. Without `mode`, the file system's umask or default ACL decides, as for `mkdir`. */
  create(path: string, content: Content, mode?: number): Promise<void>;
  /** Makes the missing parents too. */
  mkdir(path: string, mode?: number): Promise<void>;
  /** Is atomic, and fails if `to` exists, unless `overwrite` is set. */
  rename(from: string, to: string, options?: { overwrite?: boolean }): Promise<void>;
  /** Removes a file, or a folder and its contents. The path need not exist. */
  remove(path: string): Promise<void>;
  /** The absolute path with all links followed. It need not exist. */
  realPath(path: string): string;
  /** Writes a file's contents, or a folder's entries, to the device, where that is not done anyway. */
  flush?(path: string): void;
  /** Moves the file `from` to `to` if a rename can do it, and returns whether it did. */
  moveFrom?(from: Path, to: string): Promise<boolean>;
}

/** A path together with its file system. `toString` gives the form that messages use. */
export class Path {
  readonly fs: FileSystem;
  readonly path: string;
  private readonly urlPrefix: string;

  constructor(fs: FileSystem, path: string, urlPrefix = "") {
    this.fs = fs;
    this.path = path;
    this.urlPrefix = urlPrefix;
  }

  get baseName(): string {
    return this.fs.paths.basename(this.fs.paths.resolve(this.path));
  }

  get parent(): Path {
    return this.at(this.fs.paths.dirname(this.path));
  }

  /** This path with symbolic links resolved, so that a link is kept and what it points to is replaced. */
  get real(): Path {
    return this.at(this.fs.realPath(this.path));
  }

  /** Another path on the same file system. */
  at(path: string): Path {
    return new Path(this.fs, path, this.urlPrefix);
  }

  /** Replaces separators in `name`, so that a name from another file system cannot escape the folder. */
  child(name: string): Path {
    const { paths } = this.fs;
    return this.at(paths.join(this.path, name.replaceAll(paths.sep, "_")));
  }

  stat(): Promise<FileStatus | undefined> {
    return this.fs.stat(this.path);
  }

  /** Whether `other` is this path or is below it. A cluster can have many host names, so hosts are not compared. */
  contains(other: Path): boolean {
    const { paths, spec } = this.fs;
    if (spec.scheme !== other.fs.spec.scheme) return false;
    const relative = paths.relative(this.fs.realPath(this.path), other.fs.realPath(other.path));
    return relative.split(paths.sep)[0] !== ".." && !paths.isAbsolute(relative);
  }

  toString(): string {
    return this.urlPrefix + this.path;
  }
}

/** Which cluster to use. Each option falls back on an environment variable, then on the files in HADOOP_CONF_DIR. */
export interface ClusterOptions {
  /** The master's host, or its file system as in `hdfs://HOST:9000`. */
  cluster?: string;
  /** The NameNode's web address, such as `http://HOST:9870`. Commas separate the members of a pair. */
  namenode?: string;
  /** The ResourceManager's web address, such as `http://HOST:8088`. Commas separate the members of a pair. */
  resourcemanager?: string;
  /** The user to act as. The default is your login name. */
  user?: string;
}

/** The exports of the module that implements a URL scheme. */
export interface FileSystemModule {
  parseUrl(url: string, options: ClusterOptions): Path;
  fromSpec(spec: FileSystemSpec): FileSystem;
}
