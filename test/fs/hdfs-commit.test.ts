import { describe, expect, test } from "vitest";
import { resolvePath } from "../../src/fs/file-systems.ts";
import { OutputFolder } from "../../src/fs/output-committer.ts";
import { scratch } from "../support/files.ts";
import { mockHdfs } from "../support/webhdfs.ts";

const EARLIER = { "/out/part-r-00000": "earlier", "/out/_SUCCESS": "" };
const NEW = { "/out/part-r-00000": "new", "/out/_SUCCESS": "" };
const STAGED = { "/staging/": { group: "private" } };
const refusal = (exception) => ({ RemoteException: { exception } });

/** Commits /out from the part file that a container left, as the YARN runner does. Gives the error, if any. */
async function commit(hdfs, output = "hdfs:///out", isPrepared = true) {
  const options = { overwrite: true, tempDir: scratch({}) };
  await using folder = await OutputFolder.open(await resolvePath(output, hdfs.options), options);
  const parts = await resolvePath("hdfs:///staging/job", hdfs.options);
  if (isPrepared) await folder.prepareParts(parts);
  hdfs.add("/staging/job/part-r-00000", { data: Buffer.from("new"), permission: "600" });
  await folder.adopt(parts);
  return await folder.commit().catch(({ message }) => message);
}

const isNewOutput = (hdfs, op, path) => op === "RENAME" && hdfs.texts()[`${path}/part-r-00000`] === "new";

describe.for([false, true])("through a gateway: %s", (isGateway) => {
  test.for([{}, EARLIER])("an output takes the place of %j", async (earlier) => {
    const hdfs = await mockHdfs({ ...STAGED, ...earlier }, { isGateway });
    expect([await commit(hdfs), hdfs.texts()]).toEqual([undefined, NEW]);
  });

  test("the earlier one is put back if the new one cannot take its place", async () => {
    const failure = isGateway ? { boolean: false } : refusal("NSQuotaExceededException");
    const intercept = (op, path) => (isNewOutput(hdfs, op, path) ? failure : undefined);
    const hdfs = await mockHdfs({ ...STAGED, ...EARLIER }, { isGateway, intercept });
    expect([await commit(hdfs), hdfs.texts()]).toEqual([expect.stringMatching(/Quota|refused/), EARLIER]);
  });

  test("one that another run commits between the renames stays", async () => {
    const intercept = (op, path, { destination }) => {
      if (isNewOutput(hdfs, op, path) && destination === "/out") hdfs.add("/out/rival", { data: Buffer.from("") });
    };
    const hdfs = await mockHdfs({ ...STAGED, ...EARLIER }, { isGateway, intercept });
    expect([await commit(hdfs), hdfs.texts()]).toEqual([expect.stringMatching(/exists/i), { "/out/rival": "" }]);
  });
});

test("part files that cannot be moved, as into an encryption zone, are copied", async () => {
  const intercept = (op, path, { destination }) =>
    op === "RENAME" && `${path} ${destination}`.includes("/staging") ? refusal("IOException") : undefined;
  const hdfs = await mockHdfs(STAGED, { intercept });
  await commit(hdfs);
  expect(hdfs.texts()).toMatchObject(NEW);
  expect([...hdfs.nodes.keys()].filter((path) => path.startsWith("/out/")).sort()).toEqual(Object.keys(NEW).sort());
});

describe("moved part files", () => {
  const team = { "/team/": { group: "team", acl: ["default:user:bob:r--"] } };
  const settings = { "fs.permissions.umask-mode": "027" };

  test("get the destination's group and default ACL, and the cluster's umask", async () => {
    const hdfs = await mockHdfs({ ...STAGED, ...team }, { settings });
    await commit(hdfs, "hdfs:///team/out");
    expect(hdfs.rightsOf("/team/out")).toBe("team 750 user:bob:r-- default:user:bob:r--");
    expect(hdfs.rightsOf("/team/out/part-r-00000")).toBe("team 640 user:bob:r--");
  });

  test.for([
    [["team"], "team 640 user:bob:r--"],
    [[], "private 600"],
  ])("of a second output, for a user in the groups %j, get %s", async ([groups, rights]) => {
    const hdfs = await mockHdfs({ ...STAGED, ...team }, { settings, groups });
    await commit(hdfs, "hdfs:///team/out", false);
    expect(hdfs.rightsOf("/team/out/part-r-00000")).toBe(rights);
  });
});

test("a replaced folder and its files keep their groups, modes and ACLs", async () => {
  const earlier = {
    "/out/": { group: "team", permission: "750", acl: ["default:user:bob:r--"] },
    "/out/part-r-00000": { permission: "640", acl: ["user:eve:---", "group::r--"] },
    "/out/_SUCCESS": { acl: [] },
  };
  const hdfs = await mockHdfs({ ...STAGED, ...earlier }, { groups: ["team"] });
  const rights = () => Object.keys(earlier).map((path) => hdfs.rightsOf(path.replace(/\/$/, "")));
  const before = rights();
  await commit(hdfs);
  expect([hdfs.texts(), rights()]).toEqual([NEW, before]);
});
