// Preloaded to make a worker fill its heap in the first task of `STAGE`. A join's own tasks keep next to nothing there.
const fs = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { getEnvironmentData, isMainThread, setEnvironmentData, Worker } = require("node:worker_threads");

const [DUE, LEAKING] = [1, 2];

if (isMainThread) {
  // This thread's heap is made already, so only the workers get a small one.
  setFlagsFromString("--max-old-space-size=32");
  const state = new Int32Array(new SharedArrayBuffer(4));
  setEnvironmentData("leak", state);
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message) {
    if (message.name === process.env.STAGE) Atomics.store(state, 0, DUE);
    postMessage.call(this, message);
    // Held back, this thread leaves the first task to the worker, and then has to wait for that task.
    Atomics.wait(state, 0, DUE, 60_000);
  };
} else {
  const state = getEnvironmentData("leak");
  const { readSync } = fs;
  fs.readSync = (...args) => {
    if (Atomics.compareExchange(state, 0, DUE, LEAKING) !== DUE) return readSync(...args);
    Atomics.notify(state, 0);
    // Node 26 cannot stop a thread in a loop that does nothing but `new Array(n).fill()`.
    for (let kept = []; ; ) kept = [kept, Array.from({ length: 1000 })];
  };
  require("node:module").syncBuiltinESMExports();
}
