// Follows symbolic links, including those whose target does not exist yet.
import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

/** Linux's limit on the links in one path. It ends a cycle. */
const MOST_LINKS = 40;
/** Where `/dev/stdout` and the like lead. */
const DESCRIPTOR = new RegExp(`^/(?:dev|proc/${process.pid}(?:/task/\\d+)?)/fd/(\\d+)$`);

/** Undefined if `path` is not a link. The result is not normalised, since `..` after a link is not its parent. */
function targetOf(path: string): string | undefined {
  try {
    const target = readlinkSync(path);
    return isAbsolute(target) ? target : dirname(path) + sep + target;
  } catch {
    return undefined;
  }
}

/** `path` and each link's target in turn, as absolute paths with no links among their folders. */
function linkChain(path: string, links = { left: MOST_LINKS }): string[] {
  const folder = dirname(path);
  if (folder === path) return [resolve(path)];
  const first = join(realPath(folder, links), basename(path));
  const target = targetOf(first);
  return target !== undefined && links.left-- > 0 ? [first, ...linkChain(target, links)] : [first];
}

/** The absolute path with all links followed. It need not exist. */
export function realPath(path: string, links?: { left: number }): string {
  try {
    return realpathSync.native(path);
  } catch {
    return linkChain(path, links).at(-1) as string;
  }
}

/** The number of this process's open file that `path` names, such as 2 for `/dev/stderr`. */
export function descriptorNamed(path: string): number | undefined {
  const match = linkChain(path)
    .map((step) => DESCRIPTOR.exec(step))
    .find(Boolean);
  return match ? Number(match[1]) : undefined;
}

/** Resolves a `..` that follows a link. `node:path` would drop both, and so name another file than the system does. */
export function withoutLinkParents(path: string): string {
  const [, head, tail] = /^(.*\/\.\.)(\/.*|)$/s.exec(path) ?? [];
  return head && realPath(head) !== realPath(resolve(head)) ? realPath(head) + tail : path;
}
