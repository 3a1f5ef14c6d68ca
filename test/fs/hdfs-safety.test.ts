// The commands against a stand-in for HDFS: nothing is lost or opened to others, with an exit status of 0.
import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { parseUmask } from "../../src/fs/hdfs/modes.ts";
import { mrjoin, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { mockHdfs } from "../support/webhdfs.ts";

const ROWS = "k\n1\n";
const UMASK = "fs.permissions.umask-mode";
const EARLIER = { "/file": "earlier", "/out/part-r-00000": "earlier", "/out/_SUCCESS": "" };
/** Each command, and the file that it replaces. */
const WRITERS = [
  ["fs put -f in /file", "/file"],
  ["join in in --on k -q -o hdfs:///file", "/file"],
  ["join in in --on k -q -o hdfs:///out/ --overwrite", "/out/part-r-00000"],
  ["run JOB in hdfs:///out -q --overwrite", "/out/part-r-00000"],
  ["run JOB in local -q --report hdfs:///file", "/file"],
];

function run(hdfs, command, folder = scratch({ in: ROWS }), env = {}) {
  const args = command.split(" ").map((word) => (word === "JOB" ? WORD_COUNT : word));
  return mrjoin(folder, [...args, ...hdfs.args], { env: { HADOOP_CONF_DIR: "", ...env } });
}

const refusal = (code, text) => ({ code, stderr: expect.stringContaining(text) });

describe.for(WRITERS)("%s", ([command, file]) => {
  test("fails and keeps the earlier data if a DataNode drops bytes", async () => {
    const hdfs = await mockHdfs(EARLIER, { keptBytes: 2 });
    expect(await run(hdfs, command)).toMatchObject(refusal(1, "did not store all"));
    expect(hdfs.texts()).toEqual(EARLIER);
  });

  test("replaces it through a gateway, and keeps its group and mode", async () => {
    const earlier = { ...EARLIER, [file]: { text: "earlier", group: "team", permission: "640" } };
    const hdfs = await mockHdfs(earlier, { isGateway: true, groups: ["team"] });
    expect(await run(hdfs, command)).toMatchObject({ code: 0, stderr: "" });
    expect(Object.keys(hdfs.texts()).sort()).toEqual(Object.keys(EARLIER).sort());
    expect(hdfs.texts()[file]).toMatch(command.includes("report") ? /^<!doctype html>/i : /^(k\n1|1\t1\nk\t1)\n$/);
    expect(hdfs.rightsOf(file)).toBe("team 640");
  });

  test("refuses a read-only file", async () => {
    const hdfs = await mockHdfs({ ...EARLIER, [file]: { text: "earlier", permission: "444" } });
    expect(await run(hdfs, command)).toMatchObject(refusal(2, "is read-only"));
    expect(hdfs.texts()).toEqual(EARLIER);
  });
});

test("a file whose group cannot be kept is closed to the new group, even while it is written", async () => {
  const created = [];
  const intercept = (op, _path, { permission }) => void (op === "CREATE" && created.push(permission));
  const hdfs = await mockHdfs({ "/file": { group: "team", permission: "660" } }, { intercept });
  await run(hdfs, "fs put -f in /file");
  expect([created, hdfs.rightsOf("/file")]).toEqual([["600"], "staff 600"]);
});

test("another user's file is not replaced", async () => {
  const hdfs = await mockHdfs({ "/file": { owner: "bob" } });
  expect(await run(hdfs, "fs put -f in /file")).toMatchObject(refusal(2, "is read-only"));
});

test.for([
  ["RENAME", "fs put -f in /file"],
  ["DELETE", "fs rm /file"],
  ["MKDIRS", "fs mkdir /new"],
])("a %s that answers false is a failure", async ([refused, command]) => {
  const hdfs = await mockHdfs(EARLIER, { intercept: (op) => (op === refused ? { boolean: false } : undefined) });
  expect(await run(hdfs, command)).toMatchObject(refusal(1, "HDFS refused"));
  expect(hdfs.texts()).toEqual(EARLIER);
});

describe("the umask", () => {
  test("is the NameNode's", async () => {
    const hdfs = await mockHdfs({}, { settings: { [UMASK]: "077" } });
    await run(hdfs, "join in in --on k -o hdfs:///out/");
    expect(["/out", "/out/part-r-00000"].map(hdfs.rightsOf)).toEqual(["staff 700", "staff 600"]);
  });

  test("in HADOOP_CONF_DIR comes first", async () => {
    const hdfs = await mockHdfs({}, { settings: { [UMASK]: "022" } });
    const site = `<configuration><property><name>${UMASK}</name><value>027</value></property></configuration>`;
    const folder = scratch({ in: ROWS, "core-site.xml": site });
    await run(hdfs, "fs put in /new/", folder, { HADOOP_CONF_DIR: folder });
    expect(["/new", "/new/in"].map(hdfs.rightsOf)).toEqual(["staff 750", "staff 640"]);
  });

  test.for([
    [undefined, 0o022],
    ["0077", 0o077],
    ["77", 0o077],
    ["u=rwx,g=rx,o=", 0o027],
    ["a=rwx", 0],
  ])("%s is %i", ([text, bits]) => expect(parseUmask(text)).toBe(bits));
});

test.for([
  ["fs rm -r ", "a path is empty"],
  ["fs rm -r s3://bucket/out", "is not in HDFS"],
  ["fs put in s3a://bucket/in", "is not in HDFS"],
  ["fs put s3://bucket/in /new", "must be on this machine"],
  ["fs get /out hdfs:///copy", "must be on this machine"],
  ["fs put -f in d/in /new/", "would both be copied to hdfs:///new/in"],
  ["run JOB in hdfs:///out --overwrite --report hdfs:///out/report.html", "would be in or replace"],
  ["run JOB hdfs:///f* local --report hdfs:///file", "would replace the input"],
  ["join in in --on k -o hdfs:///out/ --overwrite --stats hdfs:///out/stats", "keep them apart"],
  ["join hdfs:///rows in --on k -o hdfs:///rows", "would replace the input"],
])("%s is refused", async ([command, message]) => {
  const files = { ...EARLIER, "/rows": ROWS, "/user/ann/notes": "mine" };
  const [hdfs, folder] = [await mockHdfs(files), scratch({ in: ROWS, "d/in": ROWS })];
  expect(await run(hdfs, command, folder)).toMatchObject(refusal(2, message));
  expect([hdfs.texts(), readdirSync(folder)]).toEqual([files, ["d", "in"]]);
});

test("fs rm deletes what Hadoop's glob would", async () => {
  const hdfs = await mockHdfs({ "/d/p0": "", "/d/p1": "", "/d/!a": "", "/d/b": "" });
  await run(hdfs, "fs rm /d/p[!0] /d/!a*");
  expect(Object.keys(hdfs.texts())).toEqual(["/d/p0", "/d/b"]);
});

test("fs get -f follows a link and keeps the file's mode, and takes a file URL", async () => {
  const folder = scratch({ "a b": "old" });
  chmodSync(join(folder, "a b"), 0o600);
  symlinkSync("a b", join(folder, "my link"));
  await run(await mockHdfs(EARLIER), `fs get -f /file ${pathToFileURL(join(folder, "my link"))}`, folder);
  const file = join(folder, readlinkSync(join(folder, "my link")));
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["earlier", 0o600]);
});

test("fs get writes to standard output", async () => {
  expect(await run(await mockHdfs(EARLIER), "fs get /file /dev/stdout")).toMatchObject({ code: 0, stdout: "earlier" });
});

test("fs put refuses a folder that holds a link to itself", async () => {
  const folder = scratch({ "d/a": "" });
  symlinkSync(".", join(folder, "d/self"));
  expect(await run(await mockHdfs(), "fs put d /new", folder)).toMatchObject(refusal(2, "d/self is a link"));
});
