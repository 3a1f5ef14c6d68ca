// Mappers that reach past their context, to the process or the machine.
import { appendFileSync, mkdirSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { Mapper } from "mrjoin";
import { oneOf } from "./text-job.ts";

const mapping = (map) => (job) =>
  job.setMapperClass(
    class Unruly extends Mapper {
      map = map;
    },
  );

function print(_offset, line) {
  console.log(`out ${line}`);
  console.error(`err ${line}`);
  if (line.get() === "throw") throw new Error("thrown");
  if (line.get() === "exit") process.exit(0);
  if (line.get() === "spin") for (;;);
}

export default oneOf({
  prints: mapping(print),
  floods: mapping(() => {
    for (let i = 0; i < 20_000; i++) console.log(`${i} `.padEnd(10_000, "x").toUpperCase());
  }),
  "makes-output": mapping(() => mkdirSync("out")),
  "changes-input": mapping(() => appendFileSync("in", "more")),
  "hogs-early"(job) {
    for (const kept = []; !isMainThread; ) kept.push({});
    return job;
  },
  "leaves-timer": mapping(() => void setInterval(() => {}, 1000)),
  "rejects-unheard": mapping(() => void Promise.reject(new Error("unheard"))),
  "waits-forever": mapping(() => new Promise(() => {})),
  "never-builds": () => new Promise(() => {}),
  "throws-text": mapping(() => Promise.reject("just text")),
  "has-breakpoint": mapping(() => {
    // biome-ignore lint/suspicious/noDebugger: a statement that a user forgot must not stop the job
    debugger;
  }),
});
