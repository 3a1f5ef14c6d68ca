// What the command says when no cluster that it can use is there.
import { once } from "node:events";
import { createServer } from "node:http";
import { Configuration, FileInputFormat, FileOutputFormat, Job, joinRows } from "mrjoin";
import { expect, onTestFinished, test } from "vitest";
import { mrjoin } from "../support/command.ts";
import { scratch } from "../support/files.ts";

async function serve(answer) {
  const server = createServer((_request, response) => answer(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

async function check(namenode) {
  const { code, stderr } = await mrjoin(".", ["cluster", "check", "--namenode", namenode]);
  expect(code).toBe(1);
  return stderr;
}

test("a cluster that needs Kerberos says so", async () => {
  const { url } = await serve((response) => response.writeHead(401, { "www-authenticate": "Negotiate" }).end());
  expect(await check(url)).toContain(`${url} needs Kerberos`);
});

test("another web server is not taken for a NameNode", async () => {
  const { url } = await serve((response) => response.end("<html>It works</html>"));
  expect(await check(url)).toContain(`found no NameNode. ${url} does not answer as Hadoop does`);
});

test("a closed port is named, with the remedy", async () => {
  const { server, url } = await serve(() => {});
  await once(server.close(), "close");
  expect(await check(url)).toMatch(/no answer from .* \(ECONNREFUSED\)\.\n.*--namenode URL/);
});

test("what cannot be sent to YARN is refused before any cluster is asked", async () => {
  const folder = scratch({ "in.txt": "a\n" });
  const job = Job.getInstance(new Configuration({ "mapreduce.framework.name": "yarn" })).setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, `${folder}/in.txt`);
  FileOutputFormat.setOutputPath(job, `${folder}/out`);
  await expect(job.waitForCompletion()).rejects.toThrow(/built inline cannot be sent to YARN/);
  expect(() => joinRows("l.csv", "r.csv", { on: "id", runner: "yarn" })).toThrow(/on YARN use join\(\)/);
});
