// This machine's files. The calls are synchronous: that is faster, and no signal handler can run between two renames.
import * as fs from "node:fs";
import paths from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, UsageError } from "../../errors/errors.ts";
import { type FileStatus, type FileSystem, Path } from "../file-system.ts";
import { readFully } from "./descriptor.ts";
import { realPath, withoutLinkParents } from "./links.ts";
import { LOCAL_PERMISSIONS } from "./local-permissions.ts";

export function statusOf(path: string, stats: fs.Stats): FileStatus {
  // Windows file ids have more bits than a JavaScript number holds, so two files may seem to share an `ino`.
  const birth = process.platform === "win32" ? stats.birthtimeMs : "";
  return {
    path,
    type: stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "special",
    size: stats.size,
    modified: stats.mtimeMs,
    mode: stats.mode,
    owner: String(stats.uid),
    group: String(stats.gid),
    hasHardLinks: stats.isFile() && stats.nlink > 1,
    id: `${stats.dev} ${stats.ino} ${birth}`,
    metadataChanged: stats.ctimeMs,
  };
}

/** A broken link, or a name that is not UTF-8, is listed all the same, so that it fails if somebody reads it. */
function statEntry(path: string): FileStatus {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return { path, type: "special", size: 0, modified: 0, mode: 0, owner: "", group: "" };
  if (!stats.isSymbolicLink()) return statusOf(path, stats);
  return { ...statusOf(path, fs.existsSync(path) ? fs.statSync(path) : stats), isLink: true };
}

function flush(path: string): void {
  const isWindows = process.platform === "win32";
  const isFolder = fs.statSync(path).isDirectory();
  try {
    const fd = fs.openSync(path, isWindows ? "r+" : "r");
    try {
      fs.fsyncSync(fd);
    } finally {
      fs.closeSync(fd);
    }
  } catch (error) {
    // Not every system can flush a folder, and one that may be written need not be readable.
    if (!isFolder && (error as NodeJS.ErrnoException).code !== "EINVAL") throw error;
  }
}

const LOCAL: FileSystem = {
  spec: { scheme: "file" },
  isLocal: true,
  paths,
  permissions: LOCAL_PERMISSIONS,
  realPath,
  flush,

  async stat(path) {
    const stats = attempt(`read ${path}`, () => fs.statSync(path, { throwIfNoEntry: false }));
    return stats && statusOf(path, stats);
  },

  async list(folder) {
    const entries = (names: string[]): FileStatus[] => names.map((name) => statEntry(paths.join(folder, name)));
    return attempt(`read ${folder}`, () => entries(fs.readdirSync(folder).sort()));
  },

  open({ path }, name) {
    const fd = attempt(`read ${name}`, () => fs.openSync(path, "r"));
    return { read: (into, position) => readFully(name, fd, into, position), [Symbol.dispose]: () => fs.closeSync(fd) };
  },

  async create(path, content, mode) {
    if (typeof content === "function") await fs.promises.writeFile(path, content(), { mode });
    else fs.writeFileSync(path, content, { mode });
  },

  async mkdir(path, mode) {
    fs.mkdirSync(path, { recursive: true, mode });
  },

  async rename(from, to, { overwrite } = {}) {
    if (!overwrite && fs.existsSync(to)) throw Object.assign(new Error("it exists"), { code: "ENOTEMPTY" });
    fs.renameSync(from, to);
  },

  async remove(path) {
    fs.rmSync(path, { recursive: true, force: true });
  },
};

export function localPath(path: string): Path {
  return new Path(LOCAL, withoutLinkParents(path));
}

export function parseUrl(url: string): Path {
  try {
    // In a path, ? and # are characters of a glob or of a name.
    return localPath(fileURLToPath(url.replace(/[?#]/g, encodeURIComponent)));
  } catch (cause) {
    throw new UsageError(`${url} names no file on this machine; write file:///ABSOLUTE/PATH`, { cause });
  }
}

export function fromSpec(): FileSystem {
  return LOCAL;
}
