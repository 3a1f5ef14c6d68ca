// The docs' examples that need a cluster, with this one for the example host.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, execute } from "../support/command.ts";
import { blocksOf, listing, read } from "../support/docs.ts";
import { ROOT, scratch } from "../support/files.ts";
import { CLIENT, fetched, newFolder, succeed } from "./support.ts";

const FILES = {
  "books/one": "to be or not to be\n",
  "worldcitiespop.txt": read("examples/cities/sample/cities.csv"),
  "region_codes.csv": read("examples/cities/sample/regions.csv"),
  "a.csv": "id,a\n1,x\n",
  "b.csv": "id,b\n1,y\n",
  "word-count.ts": listing("README.md", "word-count.ts"),
};

/** A folder to work in, one in HDFS that has the tables and books, and how to point an example at that. */
async function site() {
  const [folder, home] = [scratch(FILES), newFolder()];
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  await succeed(folder, ["fs", "put", "a.csv", "b.csv", "books", `${home}/data/`]);
  const localise = (code) =>
    code
      .replaceAll("master.example.com", "localhost")
      .replace(/hdfs:\/\/\/(data\/)?(?!user)/g, `hdfs://${home}/data/`)
      .replaceAll("/user/me/", `${home}/`)
      .replace("HADOOP_USER_NAME=me", `HADOOP_USER_NAME=${CLIENT.HADOOP_USER_NAME}`);
  return { folder, home, localise };
}

const textOf = async (folder, url) => Object.values(await fetched(folder, url)).join("");

test.for([
  ["README.md", "counts", "be\t2\n"],
  ["docs/cluster.md", "data/out", "1,x,y\n"],
])("the commands of %s run as written", async ([page, output, line]) => {
  const { folder, home, localise } = await site();
  const blocks = blocksOf(page, "sh").filter((code) => /MRJOIN_CLUSTER|hdfs:/.test(code));
  const script = `mrjoin() { "${process.execPath}" "${CLI}" "$@"; }\n${localise(blocks.join(""))}`;
  const result = await execute(folder, ["bash", "-ec", script], { env: { HADOOP_USER_NAME: CLIENT.HADOOP_USER_NAME } });
  expect(result.code, result.stderr).toBe(0);
  expect(await textOf(folder, `hdfs://${home}/${output}`)).toContain(line);
});

test("the cluster page's script runs", async () => {
  const { folder, home, localise } = await site();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/mrjoin"));
  const script = `import { Configuration, join, loadJob } from "mrjoin";\n${localise(blocksOf("docs/cluster.md", "ts").join(""))}`;
  const result = await execute(folder, [process.execPath, "--input-type=module", "-e", script], { env: CLIENT });
  expect(result.code, result.stderr).toBe(0);
  expect(await textOf(folder, `hdfs://${home}/data/counts`)).toContain("be\t2\n");
  expect(await textOf(folder, `hdfs://${home}/data/out`)).toContain("1,x,y\n");
});
