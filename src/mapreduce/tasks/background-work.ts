// A timer, a callback or a promise that user code did not await may write after its task has ended. If the job ended
// first, that record would be lost without a sign. So a stage ends only once such work has run.
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { setImmediate, setTimeout } from "node:timers/promises";
import { JobError } from "../../errors/errors.ts";
import { failedAt } from "./failures.ts";

const PATIENCE_SECONDS = 5;
/** A repeating timer may never end. It is taken to write nothing once it has run this long after the last task. */
const REPEATING_SECONDS = 1;
const POLL_MILLISECONDS = 5;

/** Requests that Node destroys as soon as they are answered. */
const REQUEST = /^(FSREQ|FILEHANDLECLOSEREQ|GETADDRINFO|GETNAMEINFO|QUERYWRAP)/;
/** Work for Node's thread pool, from `zlib` and `crypto`. It is destroyed only when it is garbage. */
const COMPUTATION = /^ZLIB$|^[A-Z0-9]+REQUEST$/;

/** What is looked at in one of Node's asynchronous resources. */
interface Resource {
  /** Timers, sockets and child processes have it. It is false once they no longer keep a process alive. */
  hasRef?(): boolean;
  /** The socket that an HTTP agent reuses. */
  handle?: Resource;
  /** The callback of a `crypto` call that is not synchronous. */
  ondone?: unknown;
  /** The chunk that `zlib` is working on. */
  buffer?: unknown;
}

interface Started {
  work: BackgroundWork;
  /** The name of the class whose code started it. */
  who: string;
  type: string;
  resource: WeakRef<Resource>;
}

/** Set while user code runs, and in every callback that follows from it. */
const owners = new AsyncLocalStorage<Pick<Started, "work" | "who">>();
/** By Node's async id. */
const started = new Map<number, Started>();
/** The number of stages that are running on this thread. Node's hooks are on only while there are any. */
let stages = 0;

const hook = createHook({
  trackPromises: false,
  init(id, type, _trigger, created: Resource) {
    const owner = owners.getStore();
    if (!owner) return;
    const resource = created.handle?.hasRef ? created.handle : created;
    if (resource.hasRef || REQUEST.test(type) || COMPUTATION.test(type))
      started.set(id, { ...owner, type, resource: new WeakRef(resource) });
  },
  after(id) {
    const entry = started.get(id);
    const isDone =
      entry?.type === "Timeout"
        ? process.uptime() > entry.work.finishedAt + REPEATING_SECONDS
        : entry?.resource.deref()?.ondone;
    if (isDone) started.delete(id);
  },
  destroy: (id) => void started.delete(id),
});

/** A `zlib` handle keeps its chunk after an error. Its stream, which it holds under a symbol, is then destroyed. */
function isCompressing(handle: Resource): boolean {
  return !!handle.buffer && !Object.getOwnPropertySymbols(handle).some((key) => Reflect.get(handle, key)?.destroyed);
}

function isPending({ type, resource }: Started): boolean {
  const target = resource.deref();
  return !!target && !!(REQUEST.test(type) || target.hasRef?.() || target.ondone || isCompressing(target));
}

function onUnhandledRejection(reason: unknown): void {
  const owner = owners.getStore();
  if (owner) owner.work.fail(failedAt(`a promise that ${owner.who} did not await`, reason));
  // It is not a job's, so do what Node does when nobody listens.
  else if (process.listenerCount("unhandledRejection") === 1) throw reason;
}

function stillRunning({ who, type }: Started): JobError {
  const what = type === "Timeout" ? "a timer" : `a connection, a process or a request (${type})`;
  const problem = `${who} started ${what} that was still pending ${PATIENCE_SECONDS} seconds after its task had ended`;
  return new JobError(`${problem}; await it, end it in cleanup(), or call its unref() if it writes no records`);
}

/** What the user code of one stage has started on this thread without awaiting it. */
export class BackgroundWork implements Disposable {
  /** The process's uptime when all tasks had ended. */
  finishedAt = Number.POSITIVE_INFINITY;
  private hasSucceeded = false;
  private failure?: Error;

  constructor() {
    // Node opens these on first use, and they must not count as opened by a task.
    void [process.stdout.fd, process.stderr.fd];
    if (stages++ > 0) return;
    hook.enable();
    process.on("unhandledRejection", onUnhandledRejection);
  }

  /** Calls code of the class named `who`. */
  run<T>(who: string, call: () => T): T {
    return owners.run({ work: this, who }, call);
  }

  /** Fails the stage at its next check. Throwing from a callback would end the process that runs an inline job. */
  fail(error: Error): void {
    if (this.hasSucceeded) throw error;
    this.failure ??= error;
  }

  check(): void {
    if (this.failure) throw this.failure;
  }

  /** Waits until nothing is pending. Rejects if something failed, or takes too long. */
  async finish(): Promise<void> {
    this.finishedAt = process.uptime();
    const deadline = this.finishedAt + PATIENCE_SECONDS;
    // Chains of promises run to their end, and Node reports those that were rejected.
    await setImmediate();
    for (;;) {
      this.check();
      const pending = started.values().find((entry) => entry.work === this && isPending(entry));
      if (!pending) break;
      if (process.uptime() > deadline) throw stillRunning(pending);
      await setTimeout(POLL_MILLISECONDS);
    }
    this.hasSucceeded = true;
  }

  [Symbol.dispose](): void {
    if (--stages > 0) return;
    hook.disable();
    process.off("unhandledRejection", onUnhandledRejection);
    started.clear();
  }
}
