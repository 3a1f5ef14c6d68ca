// The rules of docs/join.md, through the command.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readFolder } from "../support/files.ts";
import { command, lines, STRATEGIES } from "./support.ts";

const L = "id,a\n1,x\n2,y\n";
const R = "id,b\n1,p\n3,q\n";
const BOTH = "id,a,b\n1,x,p\n";
const latin1 = (text) => Buffer.from(text, "latin1");

/** Joins `l` and `r`, which hold L and R unless `files` has others. */
const run = (args, files) => command({ l: L, r: R, ...files }, ["l", "r", ...args.split(" ")]);

// biome-ignore format: a table
const RESULTS = [
  ["positions with a header", "--on 1 --header", {}, BOTH],
  ["positions without one", "--on 1 --no-header", { l: "1,x\n", r: "1,p\n" }, "1,x,p\n"],
  ["a header on the right alone", "--left-on 1 --right-on id --left-no-header", { l: "1,x\n" }, "column1,column2,b\n1,x,p\n"],
  ["no header if its file is not printed", "--left-on 1 --right-on id --left-no-header --semi", { l: "1,x\n" }, "1,x\n"],
  ["a name wins over a position", "--on 1 --header", { l: "a,1\nx,k\n", r: "b,1\np,k\n" }, "a,1,b\nx,k,p\n"],
  ["an exact name wins over a loose one", "--on id", { l: "ID,id\n3,1\n" }, "ID,id,b\n3,1,p\n"],
  ["a name in another case, with spaces", "--on ID", { r: " Id ,b\n1,p\n" }, BOTH],
  ["a name with a comma", '--left-on "i,d" --right-on id', { l: '"i,d"\n1\n' }, '"i,d",b\n1,p\n'],
  ["several nulls", "--on id --null 1 --null 2", { r: L }, "id,a,a_right\n"],
  ["the right key in the left column", "--left-on id --right-on key --right", { l: "a,id\nx,1\n", r: "key,b\n3,q\n" }, "a,id,b\n,3,q\n"],
  ["a cross join", "--cross", { l: "id\n1\n2\n" }, "id,id_right,b\n1,1,p\n1,3,q\n2,1,p\n2,3,q\n"],
  ["a suffix until the name is free", "--on id --suffix _2", { l: "id,b,b_2\n1,x,y\n" }, "id,b,b_2,b_2_2\n1,x,y,p\n"],
  ["unnamed columns", "--on id", { l: "id,\n1,x\n", r: "id,\n1,p\n" }, "id,,\n1,x,p\n"],
  ["selected columns", "--on id --full --select b,1,b", {}, "b,id,b\np,1,p\n,2,\nq,3,q\n"],
  ["a lone empty field", "--on id --left --select b", {}, 'b\np\n""\n'],
  ["an indicator", "--on id --full --indicator in", {}, "id,a,b,in\n1,x,p,both\n2,y,,left\n3,,q,right\n"],
  ["the left delimiter", "--on id", { l: "id;a\n1;x,y\n", r: "id,b\n1,p;q\n" }, 'id;a;b\n1;x,y;"p;q"\n'],
  ["quotes only where needed", "--on id", { l: '"id","a"\n"1","x ""y"""\n' }, 'id,a,b\n1,"x ""y""",p\n'],
  ["another dialect", "--on id --output-delimiter tab --crlf --bom", {}, "\ufeffid\ta\tb\r\n1\tx\tp\r\n"],
  ["a UTF-8 mark under another encoding", "--on id --encoding latin1", { l: "\ufeffid,a\n1,é\n" }, "id,a,b\n1,é,p\n"],
  ["a sep= line and a byte order mark", "--on id", { r: "\ufeffsep=:\nid:b\n1:p\n" }, BOTH],
  ["a delimiter for one side", "--on id --right-delimiter :", { r: "id:b\n1:p\n" }, BOTH],
  ["an encoding for one side", "--on id --right-encoding windows-1252", { r: latin1("id,b\n1,\x80\n") }, "id,a,b\n1,x,€\n"],
  ["mixed line ends", "--on id", { r: 'id,b\r3,q\r\n1,"p\r\n\r"\n' }, 'id,a,b\n1,x,"p\r\n\r"\n'],
  ["padded and stray quotes", "--on id", { l: 'id,a\n "1" ,"Big" box\n', r: 'id,b\n1,5" nail\n' }, 'id,a,b\n1,"""Big"" box","5"" nail"\n'],
  ["plain quotes are written as valid CSV", "--on id --no-quotes", { l: 'id,a\n1,"x\n', r: 'id,b\n1,"p"\n' }, 'id,a,b\n1,"""x","""p"""\n'],
  ["twenty titles", "--on id", { r: lines(20, () => "Report,") + R }, BOTH],
  ["skipped lines", "--on id --right-skip 1", { r: `a,b,c\n${R}` }, BOTH],
  ["padded rows", "--on id --pad-rows", { r: "id,b,c\n1\n" }, "id,a,b,c\n1,x,,\n"],
  ["a header without rows", "--on id --left", { r: "id,b" }, "id,a,b\n1,x,\n2,y,\n"],
  ["no bytes and no header", "--left-on id --right-on 1 --right-no-header --anti", { r: "" }, L],
  ["a repeated key on the m side", "--on id --validate m:1", { l: "id,a\n1,x\n1,y\n" }, `${BOTH}1,y,p\n`],
];

test.for(RESULTS)("%s", async ([, args, files, stdout]) => {
  expect(await run(`${args} -q`, files)).toMatchObject({ code: 0, stdout, stderr: "" });
});

// biome-ignore format: a table
const REFUSALS = [
  ["--left", {}, 2, /name the key columns with --on/],
  ["--on idd", {}, 2, /l has no column "idd"; the nearest is "id".*\nits columns are "id", "a"/],
  ["--on Id", { l: "ID,id\n1,1\n" }, 2, /"Id" matches columns 1 and 2/],
  ["--on 1", {}, 2, /"id,a", a header\?\nsay --left-header or --left-no-header/],
  ["--left-on id,a --right-on id", {}, 2, /the same number of columns/],
  ["--on id --left --anti", {}, 2, /one kind of join/],
  ["--on id --cross", {}, 2, /takes no key columns/],
  ["--on id --indicator a", {}, 2, /--indicator needs a name that no column has/],
  ["--on id --select c", {}, 2, /--select: the output has no column "c"/],
  ["--on id --strategy fast", {}, 2, /one of broadcast, hash, sort/],
  ["--on id --memory 1M", {}, 2, /--memory must be at least/],
  ["--on id --unmatched-left ./r", {}, 2, /would replace the input r/],
  ["--on id -o x --stats x", {}, 2, /two outputs go to x/],
  ["--on 1 --no-header", { l: "1,2;3\n4,5;6\n" }, 2, /"," and ";" each fit.* -d /],
  ["--on id", { r: latin1("id,b\n1,p\n2,é\n") }, 1, /r:3: .*try --right-encoding windows-1252, which is --encoding for this side alone/],
  ["--on id", { r: 'id,b\n1,"p,q" r\n' }, 1, /r:2: .*text follows its closing quote/],
  ["--on id", { r: 'id,b\n1,"p\n2,q\n' }, 1, /r:2: a quote opens here and never closes/],
  ["--on id --pad-rows", { r: "id,b\n\n1,p,q\n" }, 1, /r:3: 3 fields where the header has 2.*--bad-rows/],
  ["--on id", { r: lines(21, () => "Report,") + R }, 2, /r has no column "id".*--right-skip/],
  ["--on id", { r: "" }, 1, /r: is empty.*--right-no-header/],
  ["--on id --max-record 1K", { r: `${R}4,${"x".repeat(2000)}\n` }, 1, /r:4: .*--max-record/],
  ["--on id --memory 128M", { r: `${R}4,${"x".repeat(1_200_000)}\n` }, 1, /r:4: .*raise --memory/],
  ["--on id", { r: `id${",".repeat(100_000)}\n` }, 1, /r:1: .*over 100,000 columns/],
  ["--on id --validate 1:m", { l: `${L}2 ,z\n` }, 1, /l:4: the key "2 " is also at l:3/],
  ["--on id --strategy hash --temp-dir nowhere", {}, 1, /nowhere \(--temp-dir\)/],
];

test.for(REFUSALS)("refusal %#: %s", async ([args, files, code, message]) => {
  const result = await run(args, files);
  expect(result.stderr).toMatch(message);
  expect(result.stderr).toMatch(/^mrjoin: .*\n(.*\n)?$/);
  expect(result).toMatchObject({ code, stdout: "" });
});

describe("a side of several files", () => {
  const files = { "d/1.csv": L, "d/2.csv.gz": gzipSync("A;ID\nz;3\n"), "d/_SUCCESS": "", r: R };

  test.for(["d", "d/*.csv*"])("%s is lined up by name", async (left) => {
    expect((await command(files, [left, "r", "--on", "id"])).stdout).toBe(`${BOTH}3,z,q\n`);
  });

  test("must have the same columns in each", async () => {
    const result = await command({ ...files, "d/3.csv": "id,c\n" }, "d r --on id");
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('d/3.csv:1: has no column "a"') });
  });

  test("is validated as one", async () => {
    const { stderr } = await command({ ...files, "d/3.csv": "a,id\nw,3\n" }, "d r --on id --validate 1:1");
    expect(stderr).toContain('d/3.csv:2: the key "3" is also at d/2.csv.gz:2');
  });
});

test.for(STRATEGIES)("the account of %s gives every row a fate", async (strategy) => {
  const files = { l: "Title\nid,a\n1,x\n,\n2,y\n,z\nshort\n", r: `${R} \n4,"too\nlong",row\n` };
  const { stderr, read } = await run(`--on id --bad-rows bad --stats stats --strategy ${strategy}`, files);
  expect(stderr.split("\n").slice(0, 3)).toEqual([
    "left:   6 rows = 1 matched + 1 unmatched + 1 with an empty key + 2 skipped (blank or not data) + 1 set aside",
    "right:  4 rows = 1 matched + 1 unmatched + 1 skipped (blank or not data) + 1 set aside",
    "output: 1 row (inner join)",
  ]);
  expect(JSON.parse(read("stats"))).toMatchObject({ strategy, outputRows: 1, left: { rows: 6, setAside: 1 } });
  expect(read("bad")).toBe(
    'file,line,reason,row\nl,7,1 field where the header has 2,short\nr,5,3 fields where the header has 2,"4,""too\nlong"",row"\n',
  );
});

test("a failure leaves an earlier output as it was, and nothing beside it", async () => {
  const { code, folder, read } = await run("--on id -o out --unmatched-left lost", { l: `${L}3\n`, out: "earlier" });
  expect([code, read("out"), readdirSync(folder).sort()]).toEqual([1, "earlier", ["l", "out", "r"]]);
});

test("--fail-on-unmatched writes the unmatched rows, and no output file", async () => {
  const { code, folder, read } = await run("--on id -o out --unmatched-left lost --fail-on-unmatched");
  expect([code, read("lost"), existsSync(join(folder, "out"))]).toEqual([1, "id,a\n2,y\n", false]);
});

test("a folder gets a part file and _SUCCESS, and is replaced only on request", async () => {
  const earlier = { "out/part-r-00007": "earlier", "out/_SUCCESS": "" };
  expect((await run("--on id -o out/", earlier)).code).toBe(2);
  const { folder } = await run("--on id -o out/ --overwrite", earlier);
  expect(readFolder(folder, "out")).toEqual({ _SUCCESS: "", "part-r-00000": BOTH });
});

test.for([
  ["", /strategy: broadcast: the right side.*\norder: +the left rows' order\n/],
  [" --order key", /strategy: sort.*\norder: +by key\n/],
  [" --strategy hash", /strategy: hash.*\norder: +by partition/],
])("--explain%s prints the plan and writes nothing", async ([args, plan]) => {
  const { stdout, folder } = await run(`--on id -o out --explain${args}`);
  expect(stdout).toMatch(plan);
  expect(existsSync(join(folder, "out"))).toBe(false);
});

test("--help opens with examples", async () => {
  expect((await command({}, "--help")).stdout).toMatch(/^Examples:\n {2}mrjoin join /);
});
