// This machine's files. The calls are synchronous: that is faster, and no signal handler can run between two renames.
import * as fs from "node:fs";
import paths from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, UsageError } from "../../errors/errors.ts";
import { type FileStatus, type FileSystem, Path } from "../file-system.ts";
import { readFully } from "./descriptor.ts";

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
    id: `${stats.dev} ${stats.ino} ${birth}`,
    metadataChanged: stats.ctimeMs,
  };
}

/** A broken link, or a name that is not UTF-8, is listed all the same, so that it fails if somebody reads it. */
function statEntry(path: string): FileStatus {
  let stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink() && fs.existsSync(path)) stats = fs.statSync(path);
  return stats ? statusOf(path, stats) : { path, type: "special", size: 0, modified: 0, mode: 0, owner: "" };
}

function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch {
    const { dir, base } = paths.parse(paths.resolve(path));
    return base ? paths.join(realPath(dir), base) : dir;
  }
}

const LOCAL: FileSystem = {
  spec: { scheme: "file" },
  isLocal: true,
  paths,
  realPath,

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

  async create(path, content) {
    if (typeof content === "function") await fs.promises.writeFile(path, content());
    else fs.writeFileSync(path, content);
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
  return new Path(LOCAL, path);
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
