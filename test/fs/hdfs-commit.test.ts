import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { resolvePath } from "../../src/fs/file-systems.ts";
import { OutputFolder } from "../../src/fs/output-committer.ts";
import { scratch } from "../support/files.ts";

/** A NameNode of empty folders, which `folders` labels by their paths. It refuses a rename if `refuses` says so. */
async function nameNode(folders, refuses) {
  const fault = (exception) => [403, { RemoteException: { exception } }];
  const operations = {
    GETFILESTATUS: (path) =>
      path === "/" || folders.has(path)
        ? [200, { FileStatus: { type: "DIRECTORY", permission: "755" } }]
        : fault("FileNotFoundException"),
    LISTSTATUS: () => [200, { FileStatuses: { FileStatus: [] } }],
    MKDIRS: (path) => void folders.set(path, "new"),
    CREATE: () => {},
    DELETE: (path) => void folders.delete(path),
    RENAME(path, destination) {
      if (refuses(folders.get(path))) return fault("NSQuotaExceededException");
      folders.set(destination, folders.get(path)).delete(path);
    },
  };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://host");
    const operation = operations[searchParams.get("op")];
    const [status, body] = operation(pathname.replace("/webhdfs/v1", ""), searchParams.get("destination")) ?? [200, {}];
    request.resume().on("end", () => response.writeHead(status).end(JSON.stringify(body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Commits a new /out over an earlier one. Gives the error, if any, and the folders that are left. */
async function replace(refuses) {
  const folders = new Map([["/out", "earlier"]]);
  const namenode = await nameNode(folders, (label) => refuses(label, folders));
  const output = await OutputFolder.open(await resolvePath("hdfs:///out", { namenode }), {
    overwrite: true,
    tempDir: scratch({}),
  });
  const error = await output.commit().catch(({ message }) => message);
  await output[Symbol.asyncDispose]();
  return [error, Object.fromEntries(folders)];
}

test("an output in HDFS replaces an earlier one", async () => {
  expect(await replace(() => false)).toEqual([undefined, { "/out": "new" }]);
});

test("the earlier one is put back if the new one cannot take its place", async () => {
  expect(await replace((label) => label === "new")).toEqual(["NSQuotaExceededException", { "/out": "earlier" }]);
});

test("one that another run commits between the renames stays", async () => {
  const [error, left] = await replace((label, folders) => label === "new" && folders.set("/out", "rival"));
  expect([error, left]).toEqual([expect.any(String), { "/out": "rival" }]);
});
