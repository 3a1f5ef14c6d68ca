// What every runner must do with the jobs in this folder.
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { defines, fixture, WORD_COUNT } from "../support/command.ts";
import { linesOf, scratch } from "../support/files.ts";

export const PAIRS = "b1 1\na2 2\na1 3\nb2 4\na1 6\n";

/** The case in features.ts, what it shows, its input, and the lines that it writes. */
const FEATURES = [
  [
    "plain",
    "keys are sorted, and a key's values keep their order",
    PAIRS,
    ["a1\t3", "a1\t6", "a2\t2", "b1\t1", "b2\t4"],
  ],
  ["plain", "an empty input gives an empty output", "", []],
  [
    "plain",
    "texts sort by code point",
    "😀 1\n\uffff 2\né 3\nz 4\nZ 5",
    ["Z\t5", "z\t4", "é\t3", "\uffff\t2", "😀\t1"],
  ],
  ["map-only", "a map-only job keeps the input's order", "b 1\na 2\n", ["b\t1", "a\t2"]],
  [
    "keeping",
    "keys and values that a reducer keeps stay valid",
    PAIRS,
    ["a1 a1 3", "a1 a1 6", "a1 a2 2", "b1 b1 1", "b1 b2 4"],
  ],
  ["reusing", "a mapper may reuse what it wrote", "y x\n", ["x\tx", "y\ty"]],
  [
    "async",
    "setup, map, reduce and cleanup may be async",
    "a 1\nz 2\n",
    ["reducer\tsetup", "a\t1", "mapper\tsetup", "mapper\tcleanup", "z\t2", "reducer\tcleanup"],
  ],
  [
    "numbers",
    "numbers sort by value",
    "10\nNaN\n-2.5\n9\n-Infinity\n0\n",
    ["-Infinity", "-2.5", "0", "9", "10", "NaN"],
  ],
  [
    "csv",
    "CSV is read and written with its quotes",
    'note;id\r\n"x\ny";2\r\n"a,""b""";1\r\n',
    ["id,note", '1,"a,""b"""', '2,"x', 'y"'],
  ],
  ["key-value", "a line is cut at its first tab", "b\t1\t2\na\n", ["a\t", "b\t1\t2"]],
  ["long-separator", "a separator may be any text", "b→1→→→2\na→\n→→\n", ["\t", "a→\t", "b→1\t→2"]],
  ["forgiving", "a write that fails leaves no half line", "a 1\n", ["1\ta"]],
  ["first", "a reducer may leave values unread", PAIRS, ["a1\t3", "a2\t2", "b1\t1", "b2\t4"]],
];

/** The case in traps.ts, and what its failure on PAIRS says. */
const TRAPS = {
  "split-by-default": /the partitioner splits a group: the keys "a\d" and "a\d" .* the default partitioner/,
  "split-by-value": /the partitioner splits a group: the keys "a1" and "a1" .* Faulty sent them to reducers/,
  "separated-group": /the sort order separates a group: the keys "a1" and "b1"/,
  "negative-partition": /Faulty gave partition -1 for the key "b1".* a hash can be negative/,
  "high-partition": /Faulty gave partition 2 for the key "b1", which is not a whole number from 0 to 1/,
  "boolean-comparator": /Faulty.compare\(\) returned (true|false), for the keys/,
  "one-sided-comparator": /Faulty.compare\(\) contradicts itself/,
  "reads-less": /Point.readFields\(\) read 4 of the 8 bytes that write\(\) wrote/,
  "reads-more": /Point.readFields\(\) reads more than the 8 bytes/,
  "reads-swapped": /Point.readFields\(\) gave "2,1", which is not what write\(\) wrote/,
  "needs-arguments": /new Trimmed\(\) failed: .* give its constructor's parameters defaults/,
  "wrong-class":
    /in\.txt:1: PairMapper.map\(\) failed: it wrote an object of class Text as a value; write one of class IntWritable/,
  "plain-string": /it wrote the string 'key' as a key; write one of class Text/,
  "values-twice": /key "a1": .* can be iterated only once/,
  "undeclared-output": /there is no output named "extra"/,
  "unknown-column": /has no column "b2 1"; the nearest is "b1 1"/,
  "no-to-string": /Object has no toString\(\)/,
  "async-combiner": /a combiner .* cannot be async/,
  "mapper-throws": /in\.txt:4: RefusingMapper.map\(\) failed: RangeError: no b2 here\n +at refuse \(.*traps\.ts:\d+/,
  "mapper-rejects": /in\.txt:4: Faulty.map\(\) failed: RangeError: no b2 here/,
  "combiner-throws": /key "b2": the combiner Faulty failed: RangeError: no b2 here/,
  "reducer-throws": /key "b2": Faulty.reduce\(\) failed: RangeError: no b2 here\n +at .*traps\.ts:\d+/,
  "late-write": /Faulty wrote a record after its task had ended/,
  "combiner-changes-key": /key "b1": the combiner Faulty failed: it wrote the key "b1:"/,
  "setup-throws": /FailingSetup.setup\(\) failed: not ready/,
};

/**
 * `run(folder, job, input, options)` runs `mrjoin run JOB INPUT OUTDIR OPTIONS...` in `folder`. It resolves to the
 * exit `code`, `stderr`, and the `files` in OUTDIR by name, or undefined if there is no OUTDIR.
 */
export function describeJobs(run) {
  const runCase = (job, name, files, options = []) =>
    run(scratch(files), fixture(job), "in.txt", [...defines({ case: name }), ...options]);

  describe("features", () => {
    test.for(FEATURES)("%s: %s", async ([name, , input, lines]) => {
      const { code, stderr, files } = await runCase("features", name, { "in.txt": input });
      expect(code, stderr).toBe(0);
      expect(linesOf(files)).toEqual(lines);
    });

    test("every reducer writes a part file, and keys go where Hadoop sends them", async () => {
      const { files } = await runCase("features", "plain", { "in.txt": "a 1\nb 2\nd 3\n" }, ["--reducers", "3"]);
      expect(files).toEqual({
        _SUCCESS: "",
        "part-r-00000": "b\t2\n",
        "part-r-00001": "",
        "part-r-00002": "a\t1\nd\t3\n",
      });
    });

    test("a separator that the input's encoding lacks is in no line", async () => {
      // Cut down to Latin-1, the arrow would be this byte.
      const inputs = { "in.txt": Buffer.from("a\x92\x92b\n", "latin1") };
      const { files } = await runCase("features", "long-separator", inputs, ["--encoding", "latin1"]);
      expect(linesOf(files)).toEqual(["a\x92\x92b\t"]);
    });

    test("tasks see cache files, the configuration and their split", async () => {
      const inputs = { "in.txt": "7\n", "names.json": '{"7": "seven"}' };
      const { files } = await runCase("features", "lookup", inputs, defines({ greeting: "a=b, é" }));
      expect(files).toEqual({ _SUCCESS: "", "part-m-00000": "in.txt\ta=b, é seven\n" });
    });

    test("named outputs, counters and warnings", async () => {
      const { files, stderr } = await runCase("features", "named", { "in.txt": "a 1\ny,z\nx\n" });
      expect(files).toEqual({ _SUCCESS: "", "part-r-00000": "a\t1\n", "odd-m-00000": '4,"y,z"\n8,x\n' });
      expect(stderr).toMatch(/Lines\n +Odd +2\n/);
      expect(stderr).toContain('warning: lines without a value: 2, such as "x", "y,z"');
    });

    test("a job that writes nothing says so", async () => {
      const { code, stderr } = await runCase("features", "silent", { "in.txt": PAIRS });
      expect(stderr).toContain("warning: the job read 5 records and wrote none, since its reducer wrote nothing");
      expect(code).toBe(0);
    });

    test("word count reads a folder with gzip in it, and combines", async () => {
      const folder = scratch({
        "in/1.txt": "a b a\n",
        "in/2.gz": gzipSync("b a\n"),
        "in/_SUCCESS": "c",
        "in/.hidden": "c",
      });
      const { files, stderr } = await run(folder, WORD_COUNT, "in", []);
      expect(linesOf(files)).toEqual(["a\t3", "b\t2"]);
      expect(stderr).toMatch(/Map output records +5\n/);
      expect(stderr).toMatch(/Reduce input records +4\n/);
    });

    test("a chain's second job reads the first's output as UTF-8", async () => {
      const folder = scratch({ "in.txt": Buffer.from(`${"a ".repeat(10)}é é\n`, "latin1") });
      const { files } = await run(folder, fixture("chain"), "in.txt", ["--encoding", "latin1"]);
      expect(linesOf(files)).toEqual(["2\té", "10\ta"]);
    });
  });

  test.for(Object.entries(TRAPS))("%s stops the job with an explanation", async ([name, message]) => {
    const { code, stderr, files } = await runCase("traps", name, { "in.txt": PAIRS });
    expect(stderr).toMatch(message);
    expect({ code, files }).toEqual({ code: 1, files: undefined });
  });
}
