// What replacing a file or a folder does to the rights on it, by the same rules on every file system.
import { UsageError } from "../errors/errors.ts";
import type { FileStatus, Path } from "./file-system.ts";

/** The modes of temporary files and folders, and of a draft until it gets that of the one it replaces. */
export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

const WRITE_BITS = 0o222;
const OWNER_BITS = 0o700;
const ACCESS_BITS = 0o777;
const SETGID = 0o2000;
const STICKY = 0o1000;

/** Whether nobody has the right to write it. Root may do so all the same, but should not by accident. */
export function isWriteProtected({ mode }: FileStatus): boolean {
  return (mode & WRITE_BITS) === 0;
}

export function readOnlyError(place: Path): UsageError {
  return new UsageError(`${place} is read-only, so it is not replaced; make it writable, or write to another place`);
}

/** A rename would replace a file that this user may not write, so this refuses one. */
export async function assertNotReadOnly(place: Path, status: FileStatus): Promise<void> {
  if (isWriteProtected(status) || !(await place.fs.permissions.mayWrite(status))) throw readOnlyError(place);
}

/** Under another group, users move between "group" and "others", so both get only the rights that both had. */
function modeForOtherGroup(mode: number): number {
  const shared = (mode >> 3) & mode & 0o7;
  return (mode & (STICKY | OWNER_BITS)) | (shared << 3) | shared;
}

/** Gives `draft` the owner, group, mode and ACL of `model` as far as this user may, and never opens it to more users. */
export async function copyPermissions(model: FileStatus, draft: Path): Promise<void> {
  const { permissions } = draft.fs;
  const current = (await draft.stat()) as FileStatus;
  const { owner, group } = model;
  // New contents must not run with their owner's or group's rights, so a file loses setuid and setgid.
  const mode = model.mode & (model.type === "folder" ? SETGID | STICKY | ACCESS_BITS : ACCESS_BITS);
  const acl = await permissions.aclOf(model);
  if (current.group === group || (await permissions.setOwner(draft.path, { group }))) {
    await permissions.setMode(current, mode, acl);
  } else {
    // An ACL may deny users what the mode grants, and its entry for the group would now apply to another.
    await permissions.setMode(current, acl ? mode & OWNER_BITS : modeForOtherGroup(mode));
  }
  if (current.owner !== owner) await permissions.setOwner(draft.path, { owner });
}
