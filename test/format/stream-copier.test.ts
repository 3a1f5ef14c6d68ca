import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { StreamCopier } from "../../src/format/stream-copier.ts";
import { collectGarbage } from "../../src/fs/garbage.ts";
import { scratch } from "../support/files.ts";

test("a stream that has been copied is let go, so that many inputs do not pile up their buffers", async () => {
  const copier = new StreamCopier({ tempDir: scratch({}), memory: 2 ** 30, recordLimit: { bytes: 100, option: "" } });
  onTestFinished(() => copier.close());
  const stream = new WeakRef(Readable.from(["a,b\n"]));
  const ref = await copier.copy("rows", stream.deref());
  expect(ref.size).toBe(4);
  await setImmediate();
  collectGarbage();
  expect(stream.deref()).toBeUndefined();
});
