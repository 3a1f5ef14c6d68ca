// What replacing an earlier output on this machine keeps, and what it refuses.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { join as joinFiles } from "../../dist/index.js";
import { canRun } from "../faults/support.ts";
import { CLI, execute, WORD_COUNT } from "../support/command.ts";
import { readFolder, scratch } from "../support/files.ts";

const ROWS = "k\n1\n";
const EARLIER = { in: ROWS, file: "old", "out/part-r-00000": "old", "out/_SUCCESS": "" };
const PART = "out/part-r-00000";
const TO_FILE = "join in in --on k -q -o file".split(" ");
const TO_FOLDER = "join in in --on k -q -o out/ --overwrite".split(" ");
const JOB = ["run", WORD_COUNT, ..."in out -q --overwrite".split(" ")];
const SUCCESS = { code: 0, stderr: "" };
const refusal = (text) => ({ code: 2, stderr: expect.stringContaining(text) });

const run = (folder, args, wrapper = []) => execute(folder, [...wrapper, process.execPath, CLI, ...args]);
const modeOf = (...path) => (statSync(join(...path)).mode & 0o7777).toString(8);

function rightsOf(...path) {
  const { uid, gid } = statSync(join(...path));
  return `${uid}:${gid}:${modeOf(...path)}`;
}

function setRights(folder, rights) {
  for (const [name, text] of Object.entries(rights)) {
    const [owner, group, mode] = text.split(":");
    chownSync(join(folder, name), Number(owner), Number(group));
    chmodSync(join(folder, name), Number.parseInt(mode, 8));
  }
}

describe("--overwrite", () => {
  test.for([
    "mkdir out/backup-r-20240101",
    "mkdir out/part-r-00001",
    "touch out/sales-m-20240101",
    "touch out/part-r-20240101",
    "ln -s ../in out/part-r-00001",
    "cp -p out/part-r-00000 out/backup-r-00000",
    "cp out/part-r-00000 out/part-r-00099",
    "mv out/part-r-00000 out/kept-r-00000",
  ])("refuses a folder after %s", async (change) => {
    const folder = scratch(EARLIER);
    // File times advance in steps of a few milliseconds.
    await execute(folder, ["sh", "-c", `sleep 0.02; ${change}`]);
    const before = readdirSync(join(folder, "out"));
    expect(await run(folder, TO_FOLDER)).toMatchObject(refusal(`it holds "${change.split("out/").at(-1)}"`));
    expect(readdirSync(join(folder, "out"))).toEqual(before);
  });

  test("replaces a job's named outputs, even in a copy of its folder, and Hadoop's checksums", async () => {
    const job = `import { FileInputFormat, FileOutputFormat, Job, Mapper, MultipleOutputs } from "mrjoin";
      class Extra extends Mapper { map(key, line, context) { new MultipleOutputs(context).write("extra", key, line); } }
      export default ([input, output], conf) => {
        const job = Job.getInstance(conf).setMapperClass(Extra);
        job.setNumReduceTasks(0);
        MultipleOutputs.addNamedOutput(job, "extra");
        FileInputFormat.addInputPath(job, input);
        FileOutputFormat.setOutputPath(job, output);
        return job;
      };`;
    const folder = scratch({ ...EARLIER, "out/._SUCCESS.crc": "", "job.mjs": job });
    await execute(folder, ["sh", "-c", "sleep 0.02; touch out/extra-m-00000 out/.part-r-00000.crc"]);
    expect(await run(folder, "run job.mjs in out -q --overwrite".split(" "))).toMatchObject({ code: 0 });
    expect(readFolder(folder, "out")).toHaveProperty("extra-m-00000", "0\tk\n2\t1\n");
    expect(await run(folder, TO_FOLDER)).toMatchObject(SUCCESS);
    expect(readFolder(folder, "out")).toEqual({ _SUCCESS: "", "part-r-00000": ROWS });
  });
});

test.for([
  ["file", TO_FILE],
  ["out", TO_FOLDER],
  [PART, JOB],
])("a read-only %s is refused", async ([name, args]) => {
  const folder = scratch(EARLIER);
  chmodSync(join(folder, name), 0o555);
  expect(await run(folder, args)).toMatchObject(refusal("is read-only"));
  chmodSync(join(folder, name), 0o755);
  expect([readFileSync(join(folder, "file"), "utf8"), readFolder(folder, "out")["part-r-00000"]]).toEqual([
    "old",
    "old",
  ]);
});

test("a new part file is as private as the most private earlier one", async () => {
  const folder = scratch(EARLIER);
  chmodSync(join(folder, PART), 0o600);
  await run(folder, [...JOB, "--reducers", "2"]);
  expect(modeOf(folder, "out/part-r-00001")).toBe("600");
});

test.for(["file", "out/"])("the draft of %s is private while it is written", async (name) => {
  const folder = scratch(EARLIER);
  const modes = new Set();
  const onProgress = () => {
    for (const draft of readdirSync(folder)) if (draft.startsWith(".")) modes.add(modeOf(folder, draft));
  };
  const input = join(folder, "in");
  await joinFiles(input, input, { on: "k", output: join(folder, name), overwrite: true, onProgress });
  expect([...modes]).toEqual([name === "file" ? "600" : "700"]);
});

describe("a link", () => {
  test.for([
    ["to a file", "file", ""],
    ["to nothing", "new", ""],
    ["to a folder", "out", "/"],
    ["to a folder that does not exist", "new", "/"],
  ])("%s is followed, through another link", async ([, target, slash]) => {
    const folder = scratch(EARLIER);
    mkdirSync(join(folder, "links"));
    symlinkSync("links/second", join(folder, "first"));
    symlinkSync(`../${target}`, join(folder, "links/second"));
    expect(await run(folder, `join in in --on k -q --overwrite -o first${slash}`.split(" "))).toMatchObject(SUCCESS);
    expect(readFileSync(join(folder, target, slash && "part-r-00000"), "utf8")).toBe(ROWS);
    expect(readlinkSync(join(folder, "first"))).toBe("links/second");
  });

  test("to itself is refused", async () => {
    const folder = scratch({ in: ROWS });
    symlinkSync("file", join(folder, "file"));
    expect(await run(folder, TO_FILE)).toMatchObject({ code: 1, stderr: expect.stringContaining("symbolic links") });
  });
});

describe.runIf(process.getuid?.() === 0)("root", () => {
  test("keeps a file's owner, group and mode, but not its setuid and setgid bits", async () => {
    const folder = scratch(EARLIER);
    setRights(folder, { file: "7001:7002:6750" });
    await run(folder, TO_FILE);
    expect(rightsOf(folder, "file")).toBe("7001:7002:750");
  });

  test.for([[TO_FOLDER], [JOB]])("keeps those of a folder and of its files", async ([args]) => {
    const folder = scratch(EARLIER);
    const rights = { out: "7001:7002:3770", [PART]: "7003:7002:660", "out/_SUCCESS": "7001:7004:644" };
    setRights(folder, rights);
    expect(await run(folder, args)).toMatchObject(SUCCESS);
    expect(Object.keys(rights).map((name) => rightsOf(folder, name))).toEqual(Object.values(rights));
  });

  test("gives new files the group of an empty setgid folder", async () => {
    const folder = scratch({ in: ROWS });
    mkdirSync(join(folder, "out"));
    setRights(folder, { out: "0:7002:2770" });
    await run(folder, TO_FOLDER);
    expect([rightsOf(folder, "out"), statSync(join(folder, PART)).gid]).toEqual(["0:7002:2770", 7002]);
  });
});

const AS_USER = ["setpriv", "--reuid=7001", "--regid=7001", "--groups=7002"];

describe.runIf(canRun(...AS_USER, process.execPath, CLI, "--version"))("an ordinary user", () => {
  function shared(rights) {
    const folder = scratch(EARLIER);
    setRights(folder, { ".": "0:0:777", ...rights });
    return folder;
  }

  test.for([
    ["7003:7002:660", "7001:7002:660"],
    ["7001:7009:640", "7001:7001:600"],
    ["7001:7009:664", "7001:7001:644"],
    ["7001:7009:604", "7001:7001:600"],
    ["7003:7002:6770", "7001:7002:770"],
  ])("who replaces a file of %s leaves %s", async ([before, after]) => {
    const folder = shared({ file: before });
    expect(await run(folder, TO_FILE, AS_USER)).toMatchObject(SUCCESS);
    expect(rightsOf(folder, "file")).toBe(after);
  });

  test("may replace a colleague's output in a shared folder", async () => {
    const folder = shared({ out: "7003:7002:2770", [PART]: "7003:7002:640" });
    expect(await run(folder, TO_FOLDER, AS_USER)).toMatchObject(SUCCESS);
    expect([rightsOf(folder, "out"), rightsOf(folder, PART)]).toEqual(["7001:7002:2770", "7001:7002:640"]);
  });

  test.for([[TO_FILE], [TO_FOLDER]])("may not replace what only root may write", async ([args]) => {
    expect(await run(shared({}), args, AS_USER)).toMatchObject(refusal("is read-only"));
  });
});

describe.runIf(canRun("setfacl", "--version"))("ACLs", () => {
  test.for([
    ["setfacl -m u:7001:rw,g::- file", TO_FILE],
    ["setfacl -d -m u:7001:rw .", TO_FILE],
    [`setfacl -m u:7001:rwx,d:u:7002:r out && setfacl -m u:7003:- ${PART}`, TO_FOLDER],
    ["setfacl -d -m u:7001:rwx .", JOB],
  ])("are as they were after %s", async ([change, args]) => {
    const cwd = scratch(EARLIER);
    execFileSync("sh", ["-c", change], { cwd });
    const lists = () => execFileSync("getfacl", ["file", "out", PART], { cwd, encoding: "utf8" });
    const before = lists();
    expect(await run(cwd, args)).toMatchObject(SUCCESS);
    expect(lists()).toBe(before);
  });
});

test.for([
  ["a new file", { in: ROWS }, TO_FILE, "rename"],
  ["a new folder", { in: ROWS }, TO_FOLDER, "rename"],
  ["a replaced file", EARLIER, TO_FILE, "fsync rename fsync"],
  ["a replaced folder", EARLIER, TO_FOLDER, "fsync fsync fsync rename rename fsync"],
])("the flushes of %s", async ([, files, args, calls]) => {
  const logger = join(import.meta.dirname, "log-calls.cjs");
  const { stdout } = await execute(scratch(files), [process.execPath, "-r", logger, CLI, ...args]);
  expect(stdout.trim()).toBe(calls);
});
