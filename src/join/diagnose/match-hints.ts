// Hints for unmatched rows that an option would fix: different spelling, or another order of key columns.

import { shellWord } from "../../errors/wording.ts";
import { csvLine } from "../../format/csv/csv-line.ts";
import * as J from "../../kernel/join-layout.ts";
import { type JoinOptions, SIDE_NAMES } from "../options.ts";
import { figure, type Hint, type RowFigure } from "./findings.ts";
import { columnName, describeRows } from "./messages.ts";
import type { Trials } from "./trials.ts";

interface RuleChange {
  cause: Hint["cause"];
  /** The bits of the key rules that it flips. */
  bits: number;
  options: JoinOptions;
  advice: string;
  /** The change can help only keys that match this pattern. */
  needs: RegExp;
}

const RULE_CHANGES: RuleChange[] = [
  {
    cause: "case",
    bits: J.KEY_IGNORE_CASE,
    options: { ignoreCase: true },
    advice: "with --ignore-case",
    needs: /[a-z\x80-\uffff]/i,
  },
  {
    cause: "number",
    bits: J.KEY_NUMERIC,
    options: { numeric: true },
    advice: "with --numeric",
    needs: /(^|\0)\s*[-+.\d][\d.e+-]*\s*(\0|$)/i,
  },
  { cause: "spelling", bits: J.KEY_EXACT, options: { exact: false }, advice: "without --exact", needs: /./s },
];
/** Other column orders are tried on only this many frequent keys, since a wrong order makes nearly all keys miss. */
const REORDERED_KEYS = 64;
const MAX_PARTS_REORDERED = 4;

export function gainHint(
  { misses }: Trials,
  cause: Hint["cause"],
  gain: RowFigure,
  options: JoinOptions,
  advice: string,
): Hint[] {
  const side = SIDE_NAMES[misses.side];
  const rows = describeRows(gain, misses.side === J.LEFT ? "more row" : "more right row");
  return gain.rows > 0 ? [{ cause, side, ...gain, options, message: `${rows} would match ${advice}` }] : [];
}

function permutations(items: number[]): number[][] {
  if (items.length < 2) return [items];
  return items.flatMap((item) => permutations(items.filter((other) => other !== item)).map((rest) => [item, ...rest]));
}

function otherOrders(parts: number): number[][] {
  const given = Array.from({ length: parts }, (_, part) => part);
  return parts > MAX_PARTS_REORDERED ? [given.toReversed()] : permutations(given).slice(1);
}

/** The rule changes that the join does not use yet, and that could help some sampled key. */
function candidateChanges({ plan, misses }: Trials): RuleChange[] {
  const text = misses.keys.flat().join("\0");
  return RULE_CHANGES.filter(({ bits, needs }) => (plan.keyRules ^ J.KEY_EXACT ^ bits) & bits && needs.test(text));
}

function combined(changes: RuleChange[]): RuleChange {
  return {
    ...changes[0],
    cause: changes.length > 1 ? "spelling" : changes[0]?.cause,
    bits: changes.reduce((all, { bits }) => all | bits, 0),
    options: Object.assign({}, ...changes.map(({ options }) => options)),
    advice: changes
      .map(({ advice }) => advice)
      .join(" and ")
      .replace("and with --", "--"),
  };
}

function changedRules({ plan }: Trials, { bits }: RuleChange): { keyRules: number; nulls: string[] } {
  return { keyRules: plan.keyRules ^ bits, nulls: plan.nulls };
}

/** A minimal subset of `candidates` that matches as many rows as all of them do, and that number of rows. */
async function minimalChanges(
  trials: Trials,
  candidates: RuleChange[],
  keys?: string[][],
): Promise<[RuleChange[], RowFigure]> {
  const gain = await trials.gain(changedRules(trials, combined(candidates)), keys);
  let kept = candidates;
  for (const change of candidates.toReversed()) {
    const fewer = kept.filter((other) => other !== change);
    // With no change at all, unmatched keys stay unmatched.
    if (fewer.length === 0 && !keys) break;
    if ((await trials.gain(changedRules(trials, combined(fewer)), keys)).rows >= gain.rows) kept = fewer;
  }
  return [kept, gain];
}

async function spellingHints(trials: Trials, candidates: RuleChange[]): Promise<Hint[]> {
  const [kept, gain] = await minimalChanges(trials, candidates);
  const hint = ({ cause, options, advice }: RuleChange, rows: RowFigure): Hint[] =>
    gainHint(trials, cause, rows, options, advice);
  const hints = hint(combined(kept), gain);
  for (const single of kept.length > 1 ? kept : [])
    hints.push(...hint(single, await trials.gain(changedRules(trials, single))));
  return hints;
}

async function orderHints(trials: Trials, candidates: RuleChange[], order: number[]): Promise<Hint[]> {
  const { plan, misses } = trials;
  const [kept, gain] = await minimalChanges(
    trials,
    candidates,
    misses.keys.map((key) => order.map((part) => key[part])),
  );
  // Where both columns hold the same kind of value, some keys match either way round.
  if (gain.rows <= trials.matched) return [];
  const [name, other] = [SIDE_NAMES[misses.side], SIDE_NAMES[1 - misses.side]];
  const columnsOf = (side: number, parts: number[]): string[] =>
    parts.map((part) => columnName(plan.sides[side], plan.sides[side].keys[part]));
  const [own, others] = [columnsOf(misses.side, order), columnsOf(1 - misses.side, order.toSorted())];
  const also = combined(kept);
  const flag = (side: string, columns: string[]): string => `--${side}-on ${shellWord(csvLine(columns, ","))}`;
  const advice = `with the key columns in another order: ${flag(name, own)} ${flag(other, others)}${also.advice && `, ${also.advice}`}`;
  const options = { on: undefined, [`${name}On`]: own, [`${other}On`]: others, ...also.options };
  return gainHint(
    trials,
    "columnOrder",
    figure(gain.rows - trials.matched, gain.isEstimate || trials.matched > 0),
    options,
    advice,
  );
}

/** Searches once under the loosest rules, and measures single changes only if that finds a match, which is rare. */
export async function keyHints(trials: Trials): Promise<Hint[]> {
  const { keys } = trials.misses;
  const candidates = candidateChanges(trials);
  const orders = trials.misses.total > trials.matched ? otherOrders(keys[0].length) : [];
  const frequent = keys.slice(0, REORDERED_KEYS);
  const asGiven = candidates.length > 0 ? keys : [];
  const tried = asGiven.concat(orders.flatMap((order) => frequent.map((key) => order.map((part) => key[part]))));
  if (tried.length === 0) return [];
  const hits = await trials.search(tried, changedRules(trials, combined(candidates)));
  const found = (start: number, count: number): number => hits.subarray(start, start + count).filter(Boolean).length;
  const byOrder = orders.map((_, at) => found(asGiven.length + at * frequent.length, frequent.length));
  const best = Math.max(0, ...byOrder);
  const hints = found(0, asGiven.length) > 0 ? await spellingHints(trials, candidates) : [];
  const reordered = best > 0 ? await orderHints(trials, candidates, orders[byOrder.indexOf(best)]) : [];
  return reordered[0]?.rows > (hints[0]?.rows ?? 0) ? [...reordered, ...hints] : hints;
}
