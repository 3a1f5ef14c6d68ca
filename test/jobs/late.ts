// Jobs whose code goes on after its method has returned. `-D method` picks the method, and `-D through` the way.
import { execFile } from "node:child_process";
import { pbkdf2, randomBytes } from "node:crypto";
import { stat } from "node:fs/promises";
import { gunzip, gzip, gzipSync } from "node:zlib";
import { MultipleOutputs, Reducer, Text } from "mrjoin";
import { PairMapper, textJob } from "./text-job.ts";

const LATER = {
  timer: (write) => setTimeout(write, 200),
  interval(write) {
    let rounds = 0;
    const timer = setInterval(() => ++rounds === 4 && write(clearInterval(timer)), 200);
  },
  chain: (write) => setTimeout(() => stat(".").then(() => setTimeout(write, 100)), 100),
  process: (write) => execFile(process.execPath, ["-e", "0"], write),
  crypto: (write) => pbkdf2("a", "b", 3e5, 32, "sha256", write),
  zlib: (write) => gzip(randomBytes(4e6), write),
  "long-timer": (write) => setTimeout(write, 600_000),
  rejection: () => setTimeout(() => Promise.reject(new Error("unheard")), 50),
  // These write nothing, and must not fail the job.
  "idle-timer": () => setTimeout(() => {}, 100),
  "cleared-timer": (write) => clearTimeout(setTimeout(write, 600_000)),
  "unreferenced-timer": (write) => setTimeout(write, 600_000).unref(),
  "failed-zlib": () => gunzip("not gzip", () => {}),
  synchronous: () => gzipSync(randomBytes(10)),
};

export default function late(args, conf) {
  const [role, method] = conf.get("method", "mapper.map").split(".");
  const job = textJob(args, conf);
  MultipleOutputs.addNamedOutput(job, "named");
  const Base = role === "mapper" ? PairMapper : Reducer;
  class Late extends Base {
    [method](...given) {
      super[method](...given);
      const context = given.at(-1);
      const record = [new Text("late"), new Text("late")];
      const actions = {
        write: () => context.write(...record),
        named: () => new MultipleOutputs(context).write("named", ...record),
        count: () => context.getCounter("Late", "Calls").increment(),
      };
      LATER[conf.get("through", "timer")](actions[conf.get("action", "write")]);
    }
  }
  return job[{ mapper: "setMapperClass", combiner: "setCombinerClass", reducer: "setReducerClass" }[role]](Late);
}
