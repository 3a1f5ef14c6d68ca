// A stand-in for WebHDFS that keeps its files in memory. Its rules for groups, ACLs and renames follow Hadoop's source.
import { once } from "node:events";
import { createServer } from "node:http";
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const USER = "ann";

function fail(exception) {
  throw { RemoteException: { exception } };
}

/**
 * `files` gives each path's text, or its fields; a path that ends in a slash is a folder. The options are:
 * - `settings`: the NameNode's own.
 * - `groups`: those that the user is in.
 * - `isGateway`: renames as HttpFS does, ignoring their options.
 * - `keptBytes`: keeps only so much of each upload, and still reports success, as Hadoop 2.7 does.
 * - `intercept(op, path, query)`: may give a reply in place of the operation.
 */
export async function mockHdfs(files = {}, options = {}) {
  const { settings = {}, groups = [], isGateway, keptBytes, intercept } = options;
  const nodes = new Map([["/", { permission: "777", owner: USER, group: "staff", acl: [], modificationTime: 0 }]]);
  let clock = 0;
  const nodeAt = (path) => nodes.get(path) ?? fail("FileNotFoundException");
  const below = (path) =>
    [...nodes.keys()].filter((other) => other === path || other.startsWith(posix.join(path, "/")));

  function add(path, fields) {
    const folder = posix.dirname(path);
    if (!nodes.has(folder)) add(folder, { permission: "755" });
    const { group, acl } = nodes.get(folder);
    const defaults = acl.filter((entry) => entry.startsWith("default:"));
    const inherited = [...defaults.map((entry) => entry.replace("default:", "")), ...(fields.data ? [] : defaults)];
    nodes.set(path, { owner: USER, group, acl: inherited, modificationTime: ++clock, ...fields });
  }

  function statusOf(path, pathSuffix = "") {
    const { data, acl, ...fields } = nodeAt(path);
    const type = data ? "FILE" : "DIRECTORY";
    return { ...fields, pathSuffix, type, length: data?.length ?? 0, aclBit: acl.length > 0 || undefined };
  }

  function move(from, to) {
    for (const path of below(from)) nodes.set(to + path.slice(from.length), nodes.get(path)).delete(path);
  }

  const operations = {
    GETFILESTATUS: (path) => ({ FileStatus: statusOf(path) }),
    LISTSTATUS(path) {
      const children = below(path).filter((other) => other !== path && posix.dirname(other) === path);
      return { FileStatuses: { FileStatus: children.sort().map((child) => statusOf(child, posix.basename(child))) } };
    },
    OPEN: (path, { offset, length }) => nodeAt(path).data.subarray(+offset, +offset + +length),
    CREATE: (path, { permission }, data) => add(path, { permission, data: data.subarray(0, keptBytes) }),
    MKDIRS: (path, { permission }) => void (nodes.has(path) || add(path, { permission })),
    DELETE: (path) => ({ boolean: below(path).filter((each) => nodes.delete(each)).length > 0 }),
    RENAME(path, { destination, renameoptions }) {
      const there = nodes.get(destination);
      if (isGateway) {
        if (!there?.data) move(path, there ? posix.join(destination, posix.basename(path)) : destination);
        return { boolean: !there?.data };
      }
      if (there && renameoptions !== "OVERWRITE") fail("FileAlreadyExistsException");
      move(path, destination);
    },
    CHECKACCESS(path) {
      const { owner, permission } = nodeAt(path);
      if (!(permission.at(owner === USER ? -3 : -1) & 2)) fail("AccessControlException");
    },
    SETPERMISSION: (path, { permission }) => void Object.assign(nodeAt(path), { permission }),
    SETOWNER(path, { owner, group }) {
      if (owner || !groups.includes(group)) fail("AccessControlException");
      nodeAt(path).group = group;
    },
    GETACLSTATUS: (path) => ({ AclStatus: { entries: nodeAt(path).acl } }),
    REMOVEDEFAULTACL(path) {
      nodeAt(path).acl = nodeAt(path).acl.filter((entry) => !entry.startsWith("default:"));
    },
    SETACL(path, { aclspec }) {
      // The first three entries are those of the mode.
      nodeAt(path).acl = aclspec.split(",").slice(3);
    },
  };

  for (const [name, given] of Object.entries(files)) {
    const { text = "", ...fields } = typeof given === "string" ? { text: given } : given;
    const kind = name.endsWith("/") ? { permission: "755" } : { permission: "644", data: Buffer.from(text) };
    add(name.replace(/\/$/, ""), { ...kind, ...fields });
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const query = Object.fromEntries(url.searchParams);
    const path = decodeURIComponent(url.pathname.replace("/webhdfs/v1", ""));
    const body = await buffer(request);
    if (path === "/conf") {
      const entries = Object.entries(settings).map(
        ([k, v]) => `<property><name>${k}</name><value>${v}</value></property>`,
      );
      return response.end(`<configuration>${entries.join("")}</configuration>`);
    }
    if (query.op === "CREATE" && !query.data) return response.writeHead(307, { location: `${url}&data=true` }).end();
    const perform = () => intercept?.(query.op, path, query) ?? operations[query.op](path, query, body);
    const reply = await Promise.try(perform).catch((error) => error);
    const status = reply?.RemoteException ? 403 : reply instanceof Error ? 400 : 200;
    response.writeHead(status).end(Buffer.isBuffer(reply) ? reply : JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const namenode = `http://127.0.0.1:${server.address().port}`;
  return {
    nodes,
    add,
    /** For the library, and for the command. */
    options: { namenode, user: USER },
    args: ["--namenode", namenode, "--user", USER],
    /** The text of every file, by path. */
    texts: () => Object.fromEntries([...nodes].flatMap(([path, { data }]) => (data ? [[path, String(data)]] : []))),
    rightsOf: (path) => [nodeAt(path).group, nodeAt(path).permission, ...nodeAt(path).acl].join(" "),
  };
}
