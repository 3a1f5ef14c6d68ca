import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { WORD_COUNT } from "../support/command.ts";
import { linesOf, readFolder, scratch } from "../support/files.ts";
import { proxyTo } from "./proxy.ts";
import { ask, client, cluster, fetched, newFolder, ON_YARN, succeed, uploaded } from "./support.ts";

async function namesIn(path) {
  const { stdout } = await succeed(".", ["fs", "ls", path]);
  return stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => line.slice(line.lastIndexOf("/") + 1));
}

async function refusal(cwd, args) {
  const { code, stderr } = await client(cwd, args);
  return `${code} ${stderr}`;
}

describe("mrjoin fs", () => {
  test("a tree goes there and back, byte for byte", async () => {
    const bytes = randomBytes(3_000_000);
    const folder = scratch({ "tree/big": bytes, "tree/sub/empty": "", "tree/sub/a+b %20?#": "odd" });
    await succeed(folder, ["fs", "get", `${await uploaded(folder, "tree")}/tree`, "back"]);
    expect(readFileSync(join(folder, "back/big")).equals(bytes)).toBe(true);
    expect(readFolder(folder, "back/sub")).toEqual({ empty: "", "a+b %20?#": "odd" });
  });

  test("mkdir, put from standard input, ls, cat and rm, with globs and paths from the home folder", async () => {
    const home = newFolder();
    const relative = home.replace("/user/student/", "");
    await succeed(".", ["fs", "mkdir", `${relative}/d/e`]);
    for (const name of ["1.txt", "2.txt", "_3"])
      await succeed(".", ["fs", "put", "-", `${home}/${name}`], { input: name });
    const { stdout } = await succeed(".", ["fs", "ls", `${home}/1.txt`]);
    expect(stdout).toMatch(new RegExp(`^-rw-r--r-- student +5 \\d{4}-\\S+Z ${home}/1\\.txt\n$`));
    expect((await succeed(".", ["fs", "cat", relative, `${home}/_3`])).stdout).toBe("1.txt2.txt_3");
    await succeed(".", ["fs", "rm", `${home}/*.txt`]);
    expect(await refusal(".", ["fs", "rm", `${home}/d`])).toMatch(
      /^2 .* is a folder; remove it and its contents with -r/,
    );
    await succeed(".", ["fs", "rm", "-r", `${home}/d`]);
    expect(await namesIn(home)).toEqual(["_3"]);
  });

  test("nothing is replaced without -f", async () => {
    const folder = scratch({ old: "old", new: "new" });
    const file = `${await uploaded(folder, "old")}/old`;
    expect(await refusal(folder, ["fs", "put", "new", file])).toMatch(/^2 .* already exists; replace it with -f/);
    await succeed(folder, ["fs", "put", "-f", "new", file]);
    expect(await refusal(folder, ["fs", "get", file, "."])).toMatch(/^2 .* already exists/);
    await succeed(folder, ["fs", "get", "-f", file, "."]);
    expect(readFolder(folder)).toEqual({ old: "new", new: "new" });
  });

  test.for([
    [["cat", "/nothing"], /^1 mrjoin: cannot read hdfs:\/\/\/nothing: no such file or folder\n$/],
    [["mkdir", "/mine"], /^1 mrjoin: Permission denied: user=student/],
    [["rm", "-r", "/"], /^2 .* root of HDFS cannot be removed/],
    [["rm", "-r", ""], /^2 .* a path is empty/],
    [["put", "missing", "/tmp/"], /^1 mrjoin: cannot read missing: no such file/],
  ])("%j is refused", async ([args, message]) => {
    expect(await refusal(scratch(), ["fs", ...args])).toMatch(message);
  });

  test("a download that breaks off goes on from where it was", async () => {
    const bytes = randomBytes(3_000_000);
    const folder = scratch({ big: bytes });
    const url = await uploaded(folder, "big");
    const offsets = [];
    const dataNodePort = cluster.version.startsWith("2.") ? 50075 : 9864;
    const dataNode = await proxyTo(`http://localhost:${dataNodePort}`, (request, reply, response) => {
      if (offsets.push(Number(request.url.match(/offset=(\d+)/)[1])) > 1) return false;
      reply.once("data", (chunk) =>
        response.writeHead(200, reply.headers).write(chunk, () => setTimeout(() => response.destroy(), 200)),
      );
      return true;
    });
    const namenode = await proxyTo(cluster.nameNode, (_request, { headers }) => {
      if (headers.location) headers.location = headers.location.replace(/^http:\/\/[^/]+/, dataNode);
    });
    await succeed(folder, ["fs", "get", `${url}/big`, "back", "--namenode", namenode]);
    expect(readFileSync(join(folder, "back")).equals(bytes)).toBe(true);
    expect(offsets[1]).toBeGreaterThan(0);
  });
});

describe.each([
  ["the embedded engine", []],
  ["YARN", ON_YARN],
])("a job on %s", (_runner, options) => {
  const count = (input, output, ...more) => ["run", WORD_COUNT, input, output, ...options, ...more];

  test("reads a glob with gzip in it, and replaces an earlier output only when asked", async () => {
    const folder = scratch({
      "1.txt": "a b a\n",
      "2.txt.gz": gzipSync("b c\n"),
      "3.no": "d\n",
      _SUCCESS: "",
      "part-r-00009": "",
    });
    const input = await uploaded(folder, "1.txt", "2.txt.gz", "3.no");
    const output = await uploaded(folder, "part-r-00009", "_SUCCESS");
    expect(await refusal(folder, count(`${input}/*.txt*`, output))).toMatch(/^2 .* already exists; .* --overwrite/);
    // With no cluster named, the paths say where it is.
    const [from, to] = [input, output].map((url) => url.replace("//", "//localhost:9000"));
    await succeed(folder, count(`${from}/*.txt*`, to, "--overwrite"), { env: { MRJOIN_CLUSTER: "" } });
    const files = await fetched(folder, output);
    expect(Object.keys(files)).toEqual(["_SUCCESS", "part-r-00000"]);
    expect(linesOf(files)).toEqual(["a\t2", "b\t2", "c\t1"]);
  });

  test("gives its output the destination's group, and keeps the mode of an output that it replaces", async () => {
    const folder = scratch({ "in.txt": "a\n" });
    const home = await uploaded(folder, "in.txt");
    const rest = (path, query) => `${cluster.nameNode}/webhdfs/v1${path.replace("hdfs://", "")}?${query}`;
    // The user who started the daemons owns HDFS.
    const change = async (path, query) =>
      expect((await fetch(rest(path, `${query}&user.name=${userInfo().username}`), { method: "PUT" })).ok).toBe(true);
    const rightsOf = async (path) => {
      const { FileStatus } = await ask(rest(path, "op=GETFILESTATUS&user.name=student"));
      return `${FileStatus.group} ${FileStatus.permission}`;
    };
    const [out, part] = [`${home}/out`, `${home}/out/part-r-00000`];
    await change(home, "op=SETOWNER&group=course");
    await succeed(folder, count("in.txt", out));
    expect([await rightsOf(out), await rightsOf(part)]).toEqual(["course 755", "course 644"]);
    await change(out, "op=SETPERMISSION&permission=750");
    await change(part, "op=SETPERMISSION&permission=600");
    await succeed(folder, count("in.txt", out, "--overwrite"));
    expect([await rightsOf(out), await rightsOf(part)]).toEqual(["course 750", "course 600"]);
  });

  test("never replaces other files, or its own input", async () => {
    const folder = scratch({ "notes.txt": "a\n", _SUCCESS: "", "part-r-00000": "a\n" });
    const [notes, earlier] = [await uploaded(folder, "notes.txt"), await uploaded(folder, "_SUCCESS", "part-r-00000")];
    expect(await refusal(folder, count("notes.txt", notes, "--overwrite"))).toMatch(
      /^2 .* not an earlier job's output/,
    );
    const sameFolder = earlier.replace("//", "//localhost:9000");
    expect(await refusal(folder, count(`${earlier}/part-*`, sameFolder, "--overwrite"))).toMatch(
      /^2 .* would replace the input/,
    );
    expect(await namesIn(earlier)).toEqual(["_SUCCESS", "part-r-00000"]);
  });

  test("names the line of a fault in HDFS, and writes nothing", async () => {
    const folder = scratch({ "in.txt": Buffer.from("a\nb\n\xe9\n", "latin1") });
    const home = await uploaded(folder, "in.txt");
    const args = count(`${home}/in.txt`, `${home}/out`, "-D", "mapreduce.map.maxattempts=1", "--temp-dir", ".", "-q");
    expect(await refusal(folder, args)).toContain(`1 mrjoin: ${home}/in.txt:3: `);
    expect(await namesIn(home)).toEqual(["in.txt"]);
    expect(readdirSync(folder)).toEqual(["in.txt"]);
  });
});
