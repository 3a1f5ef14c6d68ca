// Tables in the shapes that the main workloads leave out. A name is SHAPE-left.csv or SHAPE-right.csv.
import type { FileMaker, MadeUpFile } from "./made-up-file.ts";
import type { Random } from "./random.ts";

interface Shape extends Pick<MadeUpFile, "encoding" | "end"> {
  rows?: number;
  /** Rows with each key. */
  repeats?: number;
  keyColumns?: string[];
  key?: (number: number, isRight: boolean) => string[];
  /** Columns beside the key. */
  columns?: number;
  line?: (fields: string[]) => string;
}

const SHAPES: Record<string, Shape> = {
  plain: {},
  few: { rows: 1e4 },
  repeated: { rows: 5e5, repeats: 8 },
  padded: { key: (number, isRight) => [String(number).padStart(isRight ? 9 : 0, "0")] },
  long: {
    rows: 1e6,
    key: (number) => [`https://www.example.org/catalogue/departments/garden/furniture/item?id=${number}`],
  },
  composite: {
    keyColumns: ["id", "site", "day"],
    key: (number) => [`k${number >> 8}`, `s${number & 15}`, `d${(number >> 4) & 15}`],
  },
  accented: { key: (number) => [`клиент-é${number}`] },
  kana: { key: (number) => [`お客様データ${number}`] },
  cased: { key: (number, isRight) => [`${isRight ? "КЛИЕНТ-É" : "клиент-é"}${number}`] },
  wide: { rows: 3e4, columns: 499 },
  semicolon: { line: (fields) => fields.join(";") },
  allQuoted: { line: (fields) => `"${fields.join('","')}"` },
  crlf: { end: "\r\n" },
  latin1: { encoding: "latin1" },
  utf16: { encoding: "utf16le" },
};

/** The right side lacks the left's first tenth of keys. */
function table(shape: Shape, isRight: boolean): FileMaker {
  const {
    rows = 2e6,
    repeats = 1,
    keyColumns = ["id"],
    key = (number) => [String(number)],
    columns = 4,
    encoding,
    end,
  } = shape;
  const line = shape.line ?? ((fields) => fields.join());
  return (random: Random, scaled) => {
    const count = scaled(rows);
    if (isRight) random.shuffled(count, 0);
    const numbers = random.shuffled(count, isRight ? scaled(rows / 10) : 0);
    const names = Array.from({ length: columns }, (_, column) => `${isRight ? "r" : "l"}${column}`);
    const values = (): string[] => names.map((_, column) => (column % 2 ? random.decimal() : random.word()));
    return {
      header: line([...keyColumns, ...names]),
      count,
      encoding,
      end,
      line: (i) => line([...key(Math.floor(numbers[i] / repeats), isRight), ...values()]),
    };
  };
}

export const SHAPE_FILES: Record<string, FileMaker> = Object.fromEntries(
  Object.entries(SHAPES).flatMap(([name, shape]) => [
    [`${name}-left.csv`, table(shape, false)],
    [`${name}-right.csv`, table(shape, true)],
  ]),
);
