// A job that says when it has reached the phase of `-D phase=NAME`, and stays there.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { Reducer } from "mrjoin";
import { textJob } from "./text-job.ts";

function stall() {
  writeSync(1, "stalled\n");
  for (;;);
}

// The settings have not arrived yet.
if (process.argv.includes("phase=load")) stall();

export default function stalls(args, conf) {
  if (conf.get("phase") === (isMainThread ? "build" : "worker")) stall();
  return textJob(args, conf).setReducerClass(
    class Stalling extends Reducer {
      cleanup = stall;
    },
  );
}
