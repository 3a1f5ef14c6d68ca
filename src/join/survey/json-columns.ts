// Finds the columns of a join's JSON files: the fields of all rows of a side, in the order of their first appearance.

import type { Runner, Work } from "../../engine/runner.ts";
import { assertNotAborted } from "../../errors/abort.ts";
import { DataError } from "../../errors/errors.ts";
import { MB } from "../../errors/sizes.ts";
import { OUTPUT_FORMATS, openReader } from "../../format/formats.ts";
import { TOO_MANY_FIELDS, UNWRAP_ADVICE } from "../../format/json/faults.ts";
import { FieldSurvey, type SurveyOptions } from "../../format/json/field-survey.ts";
import { type JsonColumns, withColumns } from "../../format/json/json-layout.ts";
import { mergeKinds, NO_VALUES, typeOf, type ValueKinds } from "../../format/json/value-kinds.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import { bytesIn, groupSmallFiles, wholeFile } from "../../format/splits.ts";
import { isFolderPath } from "../../fs/destination.ts";
import { schemeOf } from "../../fs/file-systems.ts";
import { MAX_COLUMNS } from "../../kernel/layout.ts";
import type { Pair } from "../options.ts";
import type { JoinBudget } from "../plan/budget.ts";
import { BAD_ROWS_OUTPUT, UNMATCHED_OUTPUTS } from "../plan/output-formats.ts";
import type { Request } from "../plan/request.ts";
import type { SideFile } from "../plan/side.ts";
import { createProgram, type Findings, findingsIn } from "./survey-program.ts";

/** This much of each side's start is read on the caller's thread. */
const SAMPLE_BYTES = 8 * MB;
const SPLIT_BYTES = 8 * MB;
const KERNEL_BYTES = 8 * MB;
/** A stored file may be far away, so its sample is limited to this many files too. */
const SAMPLE_FILES = 256;

interface Context {
  request: Request;
  budget: JoinBudget;
  readBuffers: ReadBuffers;
  runner: Runner;
}

interface JsonSide extends Findings {
  /** Only those that hold JSON. */
  files: SideFile[];
  options: SurveyOptions;
  /** Whether the findings are those of all rows. */
  isComplete: boolean;
  /** The columns of the side's files in other formats. */
  otherNames: string[];
}

function optionsFor({ sides, select = [], outputFormats }: Request, side: number): SurveyOptions {
  return {
    paths: [...new Set([...sides[side].keys, ...select].filter((name) => name.includes(".")))],
    // Text has no types.
    findsKinds: Object.values(outputFormats).some(({ format }) => format && OUTPUT_FORMATS[format].isBinary),
    keepsBadRows: BAD_ROWS_OUTPUT in outputFormats,
  };
}

/** Surveys the first rows of a side's JSON files. */
async function readSample(
  { request, readBuffers }: Context,
  files: SideFile[],
  options: SurveyOptions,
): Promise<Findings & Pick<JsonSide, "isComplete">> {
  const survey = new FieldSurvey(options, readBuffers);
  let left = request.options.sizes?.split ?? SAMPLE_BYTES;
  for (const file of files.slice(0, SAMPLE_FILES)) {
    const { start, end } = wholeFile(file);
    using reader = await openReader(file, readBuffers);
    reader.seek(start, Math.min(end, start + left));
    await survey.read(reader, () => assertNotAborted(request.options.signal));
    left -= end - start;
    if (left < 0) break;
  }
  return { fields: survey.fields, totals: [survey.totals], isComplete: left >= 0 && files.length <= SAMPLE_FILES };
}

async function sampleSide(context: Context, all: SideFile[], side: number): Promise<JsonSide> {
  const { files = [], others = [] } = Object.groupBy(all, ({ layout }) =>
    layout.format === "jsonl" ? "files" : "others",
  );
  const options = optionsFor(context.request, side);
  // Finding kinds takes time for every column of every row, so too many fields are refused before that.
  const named = await readSample(context, files, { ...options, findsKinds: false });
  const sample = options.findsKinds && named.isComplete ? await readSample(context, files, options) : named;
  const otherNames = others.find(({ layout }) => !layout.emptyFault)?.layout.names ?? [];
  return { files, options, otherNames, ...sample };
}

/** Reads every row of the sides that are not complete, on all threads or on the cluster. */
async function surveyAll({ request, budget, runner }: Context, sides: JsonSide[]): Promise<void> {
  const files = sides.flatMap((side) => (side.isComplete ? [] : side.files));
  const data = sides.map((side) => side.options);
  const { tempDir, memory, recordLimit, garbageBytes } = budget;
  const splitBytes = request.options.sizes?.split ?? SPLIT_BYTES;
  const limits = { recordLimit, garbageBytes, kernelBytes: KERNEL_BYTES };
  const work: Work = {
    name: "join: finding columns",
    program: createProgram(data),
    spec: { program: "survey", data },
    schedule: { files: groupSmallFiles(files, splitBytes), splitBytes, stages: [], ...limits },
    output: { shared: {} },
    resources: { threads: budget.threadsFor(bytesIn(files.map(wholeFile))), tempDir, memory },
  };
  const metrics = await runner.run(work, request.options);
  for (const [at, side] of sides.entries()) if (!side.isComplete) Object.assign(side, findingsIn(metrics, at));
}

function rowsIn({ totals }: JsonSide): number {
  return totals.reduce((sum, { rows }) => sum + rows, 0);
}

function namesOf({ fields, totals, otherNames }: JsonSide): string[] {
  return [...fields, ...otherNames, ...totals.flatMap(({ paths }) => paths)];
}

/** Whether a join that is planned from these samples is either right, or meets a new field and can start again. */
function suffices({ sides: requests, select = [], options }: Request, sides: JsonSide[]): boolean {
  const names = sides.map(namesOf);
  const outputs = [options.output, ...UNMATCHED_OUTPUTS.map((name) => options[name])];
  return (
    sides.every((side) => side.isComplete || (side.fields.length > 0 && side.otherNames.length === 0)) &&
    !sides[0].options.findsKinds &&
    requests.every(({ keys }, at) => sides[at].isComplete || keys.every((key) => names[at].includes(key))) &&
    select.every((name) => names.some((ofSide) => ofSide.includes(name))) &&
    // A folder on a cluster gets its header when it is opened.
    !outputs.some((place) => typeof place === "string" && schemeOf(place) && isFolderPath(place))
  );
}

function columnsOf(side: JsonSide, keys: string[], sides: JsonSide[]): JsonColumns {
  const { files, totals, options } = side;
  // Without rows nothing shows the columns, and any will do.
  const assumed = side.otherNames.length > 0 ? side.otherNames : [...new Set(keys)];
  const fields = rowsIn(side) === 0 ? assumed : side.fields;
  // A whole name comes before a path: for a key in its own side, and for --select in either.
  const isWhole = (path: string): boolean =>
    (keys.includes(path) ? [side] : sides).some((other) => [...other.fields, ...other.otherNames].includes(path));
  const paths = options.paths.filter((path) => !isWhole(path) && totals.some((found) => found.paths.includes(path)));
  const { name } = files[0].ref;
  if (fields.length === 0) throw new DataError(name, undefined, "no row has a field, so there is nothing to join");
  if (fields.length + paths.length > MAX_COLUMNS) throw new DataError(name, undefined, TOO_MANY_FIELDS);
  if (!options.findsKinds) return { fields, paths };
  const kinds = new Map<string, ValueKinds>();
  for (const [column, found] of totals.flatMap((ofThread) => ofThread.kinds))
    kinds.set(column, mergeKinds(kinds.get(column) ?? NO_VALUES, found));
  return { fields, paths, types: [...fields, ...paths].map((column) => typeOf(kinds.get(column) ?? NO_VALUES)) };
}

/** Adds the columns to the layouts of the JSON files. Returns whether some are those of a side's first rows alone. */
export async function findJsonColumns(context: Context, files: Pair<SideFile[]>, maySample: boolean): Promise<boolean> {
  const { request } = context;
  const sides = [await sampleSide(context, files[0], 0), await sampleSide(context, files[1], 1)];
  const isPartial = sides.some((side) => !side.isComplete);
  const isSample = isPartial && maySample && suffices(request, sides);
  if (isPartial && !isSample) await surveyAll(context, sides);
  for (const [at, side] of sides.entries()) {
    if (side.files.length === 0) continue;
    const columns = withColumns(columnsOf(side, request.sides[at].keys, sides));
    const columnAdvice = rowsIn(side) === 1 ? UNWRAP_ADVICE : "";
    for (const file of side.files) file.layout = { ...file.layout, ...columns, columnAdvice };
  }
  return isSample;
}
