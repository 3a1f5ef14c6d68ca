import type { FileStatus, Permissions } from "../file-system.ts";
import { failedWith, HttpError, type Request } from "./http.ts";
import { modeLetters } from "./modes.ts";
import type { Query } from "./web-service.ts";

/** Entries such as `user:ann:r--` and `default:group::r-x`, without the three that the mode holds. */
type Acl = string[];

type Call = <T>(method: Request["method"], path: string, query: Query) => Promise<T>;

/** All the entries, as SETACL needs them. If any entry is not a default one, the mode's middle digit is the mask. */
function aclSpec(mode: number, acl: Acl): string {
  const [user, middle, other] = modeLetters(mode).match(/.../g) as string[];
  const hasMask = acl.some((entry) => !entry.startsWith("default:"));
  return [`user::${user}`, `${hasMask ? "mask" : "group"}::${middle}`, `other::${other}`, ...acl].join();
}

export class HdfsPermissions implements Permissions<Acl> {
  private readonly call: Call;

  constructor(call: Call) {
    this.call = call;
  }

  async mayWrite({ path }: FileStatus): Promise<boolean> {
    try {
      await this.call("GET", path, { op: "CHECKACCESS", fsaction: "-w-" });
      return true;
    } catch (error) {
      if (!(error instanceof HttpError) || error.isTransient) throw error;
      // Older gateways do not have this operation.
      return error.reason !== "AccessControlException";
    }
  }

  async aclOf({ path, hasAcl }: FileStatus): Promise<Acl | undefined> {
    if (!hasAcl) return undefined;
    return (await this.call<{ AclStatus: { entries: Acl } }>("GET", path, { op: "GETACLSTATUS" })).AclStatus.entries;
  }

  async setOwner(path: string, names: { owner: string } | { group: string }): Promise<boolean> {
    try {
      await this.call("PUT", path, { op: "SETOWNER", ...names });
      return true;
    } catch (error) {
      if (failedWith(error, "AccessControlException")) return false;
      throw error;
    }
  }

  async setMode({ path, type, hasAcl, mode: current }: FileStatus, mode: number, acl?: Acl): Promise<void> {
    // SETACL keeps a folder's default entries unless it is given new ones.
    if (hasAcl && type === "folder") await this.call("PUT", path, { op: "REMOVEDEFAULTACL" });
    if (hasAcl || acl) await this.call("PUT", path, { op: "SETACL", aclspec: aclSpec(mode, acl ?? []) });
    if (mode !== current) await this.call("PUT", path, { op: "SETPERMISSION", permission: mode.toString(8) });
  }
}
