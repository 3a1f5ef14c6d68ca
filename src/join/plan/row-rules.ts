// Says, for every strategy at once, which rows a kind of join writes and what they are made of.

import { encodeField, type RowEncoding, separatorOf, TAGGED_ROWS } from "../../format/row-encoding.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { KEY_PIECE, LEFT, NO_SIDE, RIGHT } from "../../kernel/join-layout.ts";
import type { Kind, Order, Pair } from "../options.ts";
import { columnsOf, type OutputColumn } from "./output-columns.ts";
import { UNMATCHED_OUTPUTS } from "./output-formats.ts";
import type { Side } from "./side.ts";

/** The piece that holds a row's origin: its byte offset in its side. */
export const ORIGIN: number[] = [];
/** Sorts after every origin, whose first byte is 0. */
const AFTER_ALL_ORIGINS = "\x01";

/** Copies a piece of one side's record, and then `text`, which has a character for each byte. */
export interface Step {
  side: number;
  piece: number;
  text: string;
}

export interface Rule {
  output: string;
  encoding: RowEncoding;
  /** The steps that make a sort key. If there are any, the rows go to a later stage that sorts them. */
  keySteps: Step[];
  steps: Step[];
}

export interface RowRules {
  /** For each side, the columns of each piece. A piece is a run of fields that is copied to the output as a unit. */
  pieces: Pair<number[][]>;
  /** For each side, the delimiter of each piece, as in the `RowEncoding` of its output. */
  delimiters: Pair<number[]>;
  pair: Rule[];
  matched: Pair<Rule[]>;
  unmatched: Pair<Rule[]>;
}

/** Which sides an output row comes from. It is also what `--indicator` says. */
type Presence = "both" | "left" | "right";
type Cell = { side: number; column: number } | string;

/** Rules that write nothing, for records with these pieces. */
export function noOutputRules(pieces: Pair<number[][]>): RowRules {
  const delimiters = pieces.map((ofSide) => ofSide.map(() => TAGGED_ROWS.delimiter)) as Pair<number[]>;
  return { pieces, delimiters, pair: [], matched: [[], []], unmatched: [[], []] };
}

/** Rules for the stage that sorts finished rows: each is a left record of one piece, and has no partner. */
export function passThroughRules(): RowRules {
  // Under any other encoding, the kernel would check again whether a row looks blank.
  const rule = {
    output: MAIN_OUTPUT,
    encoding: TAGGED_ROWS,
    keySteps: [],
    steps: [{ side: LEFT, piece: 0, text: "" }],
  };
  return { ...noOutputRules([[[0]], []]), unmatched: [[rule], []] };
}

export class RuleBuilder {
  private readonly pieces: Pair<number[][]> = [[], []];
  private readonly delimiters: Pair<number[]> = [[], []];
  private readonly sides: Pair<Side>;
  private readonly encodings: Record<string, RowEncoding>;

  /** `encodings` has an entry for each output. */
  constructor(sides: Pair<Side>, encodings: Record<string, RowEncoding>) {
    this.sides = sides;
    this.encodings = encodings;
  }

  /** `sortBy` is the order that a later stage must restore, if any. */
  rules(kind: Kind, columns: OutputColumn[], sortBy?: Order): RowRules {
    const main = (kinds: Kind[], presence: Presence): Rule[] => {
      if (!kinds.includes(kind)) return [];
      const encoding = this.encodings[MAIN_OUTPUT];
      const cells = columns.map((column) => this.cell(column, presence, encoding));
      const keySteps = sortBy ? this.keySteps(sortBy, presence !== "right") : [];
      return [{ output: MAIN_OUTPUT, encoding, keySteps, steps: this.steps(cells, encoding) }];
    };
    const aside = (side: number): Rule[] => {
      const output = UNMATCHED_OUTPUTS[side];
      const encoding = this.encodings[output];
      const cells = columnsOf(this.sides[side], side) as Cell[];
      return encoding ? [{ output, encoding, keySteps: [], steps: this.steps(cells, encoding) }] : [];
    };
    return {
      pair: main(["inner", "left", "right", "full", "cross"], "both"),
      matched: [main(["semi"], "both"), []],
      unmatched: [
        [...main(["left", "full", "anti"], "left"), ...aside(LEFT)],
        [...main(["right", "full"], "right"), ...aside(RIGHT)],
      ],
      pieces: this.pieces,
      delimiters: this.delimiters,
    };
  }

  private cell({ side, column }: OutputColumn, presence: Presence, encoding: RowEncoding): Cell {
    const constant = (field: string | null): string => encodeField(encoding, field).toString("latin1");
    if (side === undefined) return constant(presence);
    if (presence === "both" || (presence === "left") === (side === LEFT)) return { side, column };
    // A row from the right alone carries its key in the left key columns.
    const part = side === LEFT ? this.sides[LEFT].keys.indexOf(column) : -1;
    return part < 0 ? constant(null) : { side: RIGHT, column: this.sides[RIGHT].keys[part] };
  }

  /** Adjacent cells of one side become one piece. Delimiters and constants between pieces become a step's text. */
  private steps(cells: Cell[], encoding: RowEncoding): Step[] {
    const runs: { side: number; columns: number[]; text: string }[] = [];
    cells.forEach((cell, at) => {
      const last = runs.at(-1);
      if (last && typeof cell !== "string" && typeof cells[at - 1] !== "string" && last.side === cell.side) {
        last.columns.push(cell.column);
        return;
      }
      if (last) last.text += separatorOf(encoding);
      if (typeof cell !== "string") runs.push({ side: cell.side, columns: [cell.column], text: "" });
      else if (last) last.text += cell;
      else runs.push({ side: NO_SIDE, columns: [], text: cell });
    });
    runs[runs.length - 1].text += encoding.lineEnd;
    return runs.map(({ side, columns, text }) => ({
      side,
      text,
      piece: side === NO_SIDE ? 0 : this.piece(side, columns, encoding),
    }));
  }

  /**
   * Rows of one key stay in the order of their files. A left row's partners need no place in the sort key: every
   * strategy pairs them in their order, and sorting is stable.
   */
  private keySteps(sortBy: Order, hasLeft: boolean): Step[] {
    const origin = (side: number): Step => ({ side, piece: this.piece(side, ORIGIN, TAGGED_ROWS), text: "" });
    // The 0 after the key puts rows without one first.
    const key = { side: hasLeft ? LEFT : RIGHT, piece: KEY_PIECE, text: "\0" };
    return [
      ...(sortBy === "key" ? [key] : []),
      ...(hasLeft ? [origin(LEFT)] : [{ side: NO_SIDE, piece: 0, text: AFTER_ALL_ORIGINS }, origin(RIGHT)]),
    ];
  }

  private piece(side: number, columns: number[], { delimiter }: RowEncoding): number {
    const hasColumns = (piece: number[]): boolean =>
      piece.length === columns.length && piece.every((column, at) => column === columns[at]);
    const known = this.pieces[side].findIndex(
      (piece, at) => this.delimiters[side][at] === delimiter && hasColumns(piece),
    );
    if (known >= 0) return known;
    this.delimiters[side].push(delimiter);
    return this.pieces[side].push(columns) - 1;
  }
}
