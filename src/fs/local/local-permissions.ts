import { accessSync, chmodSync, constants, lchownSync } from "node:fs";
import type { Permissions } from "../file-system.ts";

/** The extended attributes in which Linux keeps access control lists (ACLs). Node has no functions for them. */
const ACL_ATTRIBUTE = /^system\.(posix_acl_access|posix_acl_default|nfs4_acl)$/;
const UNCHANGED = -1;

type Acl = [attribute: string, value: Buffer][];

async function aclOf(path: string): Promise<Acl> {
  const xattr = process.platform === "linux" ? await import("@napi-rs/xattr").catch(() => undefined) : undefined;
  let names: string[] = [];
  // The library has no build for some processors, and some file systems have no extended attributes.
  if (!xattr || !succeeds(() => (names = xattr.listAttributesSync(path)))) return [];
  const lists = names.filter((name) => ACL_ATTRIBUTE.test(name));
  return lists.map((name) => [name, xattr.getAttributeSync(path, name) as Buffer]);
}

async function setAcl(path: string, acl: Acl): Promise<void> {
  // A new file may have inherited entries from its folder. An NFS version 4 list can only be replaced.
  const inherited = (await aclOf(path)).filter(([name]) => name.includes("posix"));
  if (inherited.length + acl.length === 0) return;
  const { removeAttributeSync, setAttributeSync } = await import("@napi-rs/xattr");
  for (const [name] of inherited) removeAttributeSync(path, name);
  for (const [name, value] of acl) setAttributeSync(path, name, value);
}

function succeeds(call: () => void): boolean {
  try {
    call();
    return true;
  } catch {
    return false;
  }
}

export const LOCAL_PERMISSIONS: Permissions<Acl> = {
  mayWrite: async ({ path }) => succeeds(() => accessSync(path, constants.W_OK)),

  async aclOf({ path }) {
    const acl = await aclOf(path);
    return acl.length > 0 ? acl : undefined;
  },

  setOwner: async (path, { owner = UNCHANGED, group = UNCHANGED }) =>
    succeeds(() => lchownSync(path, Number(owner), Number(group))),

  async setMode({ path }, mode, acl = []) {
    await setAcl(path, acl);
    try {
      chmodSync(path, mode);
    } catch (error) {
      // Some file systems, such as FAT, give all their files one mode.
      if (!["EPERM", "ENOTSUP", "ENOSYS"].includes((error as NodeJS.ErrnoException).code as string)) throw error;
    }
  },
};
