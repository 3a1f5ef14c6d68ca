// Hints for unmatched rows that an option would fix: different spelling, or another order of key columns.

import * as J from "../../kernel/join-layout.ts";
import { type Pair, SIDE_NAMES } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { Side } from "../plan/side.ts";
import type { Hint } from "./findings.ts";
import { columnName, describeOptions, describeRows } from "./messages.ts";
import type { Found, Trials } from "./trials.ts";

/** What a hint suggests. */
type Remedy = Pick<Hint, "cause" | "options"> & { advice: string };

interface RuleChange extends Remedy {
  /** The bits of the key rules that it flips. */
  bits: number;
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

/** A hint for a remedy that makes `changes` to the plan. They may also affect `untried` rows that the sample lacks. */
export async function gainHint(
  trials: Trials,
  { cause, options, advice }: Remedy,
  changes: Partial<JoinPlan>,
  found: Found,
  untried = 0,
): Promise<Hint[]> {
  if (found.sampled === 0) return [];
  const gain = await trials.figureFor(found, untried, () => trials.changeIn("matched", changes));
  if (gain && gain.rows <= 0) return [];
  const side = SIDE_NAMES[trials.misses.side];
  const rows = describeRows(gain, side === "left" ? "more row" : "more right row");
  return [{ cause, side, ...gain, options, message: `${rows} would match ${advice}` }];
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

/** A minimal subset of `candidates` that matches as many rows as all of them do, and those rows. */
async function minimalChanges(
  trials: Trials,
  candidates: RuleChange[],
  keys?: string[][],
): Promise<[RuleChange[], Found]> {
  const gain = await trials.gain(changedRules(trials, combined(candidates)), keys);
  let kept = candidates;
  for (const change of candidates.toReversed()) {
    const fewer = kept.filter((other) => other !== change);
    // With no change at all, unmatched keys stay unmatched.
    if (fewer.length === 0 && !keys) break;
    if ((await trials.gain(changedRules(trials, combined(fewer)), keys)).sampled >= gain.sampled) kept = fewer;
  }
  return [kept, gain];
}

async function spellingHints(trials: Trials, candidates: RuleChange[]): Promise<Hint[]> {
  const [kept, gain] = await minimalChanges(trials, candidates);
  const hint = (change: RuleChange, found: Found): Promise<Hint[]> =>
    gainHint(trials, change, changedRules(trials, change), found);
  const hints = await hint(combined(kept), gain);
  for (const single of kept.length > 1 ? kept : [])
    hints.push(...(await hint(single, await trials.gain(changedRules(trials, single)))));
  return hints;
}

async function orderHints(trials: Trials, candidates: RuleChange[], order: number[]): Promise<Hint[]> {
  const { plan, misses, counts, setting } = trials;
  const reorder = <Part>(key: Part[]): Part[] => order.map((part) => key[part]);
  const [kept, gain] = await minimalChanges(trials, candidates, misses.keys.map(reorder));
  // Where both columns hold the same kind of value, some keys match either way round.
  if (misses.scale(gain.sampled) <= counts.matched) return [];
  const sides = plan.sides.map((side, at) => (at === misses.side ? { ...side, keys: reorder(side.keys) } : side));
  const [leftOn, rightOn] = sides.map((side) => side.keys.map((column) => columnName(side, column)));
  const also = combined(kept);
  const columns = describeOptions({ leftOn, rightOn }, setting.isLibrary);
  const remedy: Remedy = {
    cause: "columnOrder",
    options: { on: undefined, leftOn, rightOn, ...also.options },
    advice: `with the key columns in another order: ${columns}${also.advice && `, ${also.advice}`}`,
  };
  return gainHint(trials, remedy, { ...changedRules(trials, also), sides: sides as Pair<Side> }, gain, counts.matched);
}

/** Searches once under the loosest rules, and measures single changes only if that finds a match, which is rare. */
export async function keyHints(trials: Trials): Promise<Hint[]> {
  const { keys } = trials.misses;
  const candidates = candidateChanges(trials);
  const orders = trials.misses.total > trials.counts.matched ? otherOrders(keys[0].length) : [];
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
  const [withOrder, without] = [reordered[0]?.rows, hints[0]?.rows];
  // Without both figures, compare how many of the same frequent keys each remedy matched.
  const isBetter =
    withOrder && without ? withOrder > without : best > found(0, Math.min(asGiven.length, frequent.length));
  return isBetter ? [...reordered, ...hints] : hints;
}
