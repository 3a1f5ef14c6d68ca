// One glob serves every file system, so each case runs on local files and on a NameNode that lists the same folder.
import { once } from "node:events";
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { resolvePath } from "../../src/fs/file-systems.ts";
import { listDataFiles, matchGlob } from "../../src/fs/glob.ts";
import { scratch } from "../support/files.ts";

const NAMES = [
  ..."!a p0 p1 p2 _SUCCESS .hidden a/x.csv a/deep/z.csv b/y.csv _tmp/t.csv odd[1]/o.csv".split(" "),
  ..."a/x.csv._COPYING_ a/_temporary/0/t.csv _tmp/x(1).txt _tmp/x.txt".split(" "),
];

async function nameNode() {
  const statusOf = (path, pathSuffix = "") => ({
    pathSuffix,
    type: statSync(path).isDirectory() ? "DIRECTORY" : "FILE",
    permission: "755",
  });
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://host");
    const path = decodeURIComponent(pathname.replace("/webhdfs/v1", ""));
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    if (!existsSync(path)) {
      return answer(404, { RemoteException: { exception: "FileNotFoundException" } });
    }
    if (searchParams.get("op") === "GETFILESTATUS") return answer(200, { FileStatus: statusOf(path) });
    const names = readdirSync(path).sort();
    answer(200, { FileStatuses: { FileStatus: names.map((name) => statusOf(join(path, name), name)) } });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

describe.for(["", "hdfs://"])("with the prefix %j", (prefix) => {
  async function found(find, pattern) {
    const folder = scratch(Object.fromEntries(NAMES.map((name) => [name, "x"])));
    const place = await resolvePath(`${prefix}${folder}/${pattern}`, { namenode: await nameNode() });
    return (await find(place)).map(({ path }) => relative(folder, path)).join(" ");
  }

  test.for([
    ["p[!0]", "p1 p2"],
    ["p?", "p0 p1 p2"],
    ["!a*", "!a"],
    ["{a/x,b/y}.csv", "a/x.csv b/y.csv"],
    ["**/*.csv", "a/deep/z.csv a/x.csv b/y.csv odd[1]/o.csv"],
    ["a/**", "a/deep/z.csv a/x.csv"],
    ["{a,a/deep}", "a/deep/z.csv a/x.csv"],
    ["odd[1]/*", "odd[1]/o.csv"],
    [`{p1,${"x,".repeat(200)}p2}`, "p1 p2"],
    ["_tmp/*.csv", "_tmp/t.csv"],
    ["_tmp/x*(1).txt", "_tmp/x(1).txt"],
    ["a/x*", "a/x.csv"],
    ["a/*._COPYING_", "a/x.csv._COPYING_"],
    ["a/**/_t*/*/*", "a/_temporary/0/t.csv"],
    ["{p0,_SUCCESS}", "_SUCCESS p0"],
    [".", "!a a/deep/z.csv a/x.csv b/y.csv odd[1]/o.csv p0 p1 p2"],
  ])("the input %s is %s", async ([pattern, files]) => {
    expect(await found(listDataFiles, pattern)).toBe(files);
  });

  test("for mrjoin fs, a wildcard skips only the names that start with a dot", async () => {
    expect(await found(matchGlob, "*")).toBe("!a _SUCCESS _tmp a b odd[1] p0 p1 p2");
  });

  test.for([
    ["gone", "gone: no such file or folder"],
    ["gone*", "no files in"],
  ])("the input %s is refused", async ([pattern, message]) => {
    await expect(found(listDataFiles, pattern)).rejects.toThrow(message);
  });
});

test.for(["s", "s/**/*.csv"])("%s has a file once, though links lead to it twice and in a circle", async (pattern) => {
  const folder = scratch({ "s/2024/a.csv": "x" });
  symlinkSync("2024", join(folder, "s/latest"));
  symlinkSync("..", join(folder, "s/2024/up"));
  const files = await listDataFiles(await resolvePath(join(folder, pattern)));
  expect(files.map(({ path }) => relative(folder, path))).toEqual(["s/2024/a.csv"]);
});

test("a file URL is a local path, and a URL of an unknown scheme is refused", async () => {
  const folder = scratch({ "a b.csv": "x" });
  const [file] = await listDataFiles(await resolvePath(`${pathToFileURL(folder)}/a%20?.csv`));
  expect(file.path).toBe(join(folder, "a b.csv"));
  await expect(resolvePath("s3://bucket/a.csv")).rejects.toThrow('"s3://" are not supported');
});
