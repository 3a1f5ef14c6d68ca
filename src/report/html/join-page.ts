import { formatSize } from "../../errors/sizes.ts";
import { withCommas } from "../../errors/wording.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import type { JoinAccount, JoinResult } from "../../join/account.ts";
import type { KeyCount } from "../../join/diagnose/findings.ts";
import { describeKey, describeRepeats } from "../../join/diagnose/messages.ts";
import { SIDE_NAMES } from "../../join/options.ts";
import type { JoinPlan } from "../../join/plan/plan.ts";
import { describePart } from "../findings-summary.ts";
import { describeFiles, describeStrategy } from "../join-summary.ts";
import { Flow } from "./flow.ts";
import { type Content, html } from "./markup.ts";
import { note, page, section, table, tiles } from "./page.ts";
import { runFigures, runSections } from "./run-sections.ts";

const TITLES = ["Left", "Right"];

function flowOf(account: JoinAccount, { rules }: JoinPlan): Content {
  const flow = new Flow();
  const written: Record<string, number> = {};
  const { left, right, outputRows } = account;
  flow.add(0, "Left", left.rows, "input");
  flow.add(0, "Right", right.rows, "input");
  const addMisses = (side: number): void => {
    const { unmatched, emptyKey, skipped, setAside } = account[SIDE_NAMES[side]];
    const title = TITLES[side];
    const outcomes = { "left out": skipped + setAside, "empty key": emptyKey, unmatched };
    for (const [outcome, rows] of Object.entries(outcomes)) {
      flow.add(1, `${title} ${outcome}`, rows, outcome === "unmatched" ? "bad" : "aside", { [title]: rows });
      if (outcome !== "left out" && rules.unmatched[side].some(({ output }) => output === MAIN_OUTPUT))
        written[`${title} ${outcome}`] = rows;
    }
  };
  addMisses(0);
  flow.add(1, "Matched", [left.matched, right.matched], "good", { Left: left.matched, Right: right.matched });
  addMisses(1);
  const fromMatched = Object.values(written).reduce((rest, rows) => rest - rows, outputRows);
  // Cap the link's width: at full scale, a many-to-many join's output would dwarf the rest of the chart.
  flow.add(2, "Output", outputRows, "good", {
    ...written,
    Matched: Math.min(fromMatched, left.matched + right.matched),
  });
  return flow.draw();
}

function accountTable({ left, right }: JoinAccount): Content {
  const outcomes = {
    rows: "Read",
    matched: "Matched",
    unmatched: "Unmatched",
    emptyKey: "Empty key",
    skipped: "Skipped",
    setAside: "Set aside",
  };
  const rows = Object.entries(outcomes).map(([outcome, name]) => ({
    name,
    counts: [left, right].map((side) => side[outcome as keyof typeof outcomes]),
  }));
  const shown = rows.filter(({ counts }, at) => at < 3 || counts.some(Boolean));
  return table(
    ["Rows", ...TITLES],
    shown.map(({ name, counts }) => ({ cells: [name, ...counts.map(withCommas)] })),
  );
}

function keyTables(bySide: KeyCount[][]): Content {
  const tables = bySide.map((keys, side) =>
    table(
      [`${TITLES[side]} key`, "Rows"],
      keys.map(({ key, rows }) => ({ cells: [describeKey(key), withCommas(rows)], weight: rows })),
    ),
  );
  return html`<div class="sides">${tables}</div>`;
}

function missSection(account: JoinAccount): Content {
  const { unmatchedKeys } = account;
  if (!unmatchedKeys) return undefined;
  const parts = SIDE_NAMES.flatMap((side) =>
    unmatchedKeys[side].parts.map((part) => note(`${describePart(part, side, account[side].unmatched)}.`)),
  );
  return section("Unmatched keys", parts, keyTables(SIDE_NAMES.map((side) => unmatchedKeys[side].keys)));
}

function multipliedSection({ multiplied }: JoinAccount): Content {
  if (!multiplied) return undefined;
  const rows = multiplied.top.map(({ key, left, right }) => ({
    cells: [describeKey(key), ...[left, right, left * right].map(withCommas)],
    weight: left * right,
  }));
  return section("Repeated keys", note(`${describeRepeats(multiplied)}.`), table(["Key", ...TITLES, "Output"], rows));
}

export function joinPage({ plan, account, metrics, heaviestKeys }: JoinResult): string {
  const { hints = [], outputBytes, outputRows, kind } = account;
  const [left, right] = plan.sides.map(({ files }) => describeFiles(files));
  const keys = plan.sides.map(({ keys, names }) => describeKey(keys.map((key) => names[key])));
  const title = `${left} joined with ${right}`;
  const on = kind === "cross" ? "" : ` on ${[...new Set(keys)].join(" = ")}`;
  const dry = outputBytes === undefined ? "" : ` A dry run: ${formatSize(outputBytes)} would be written.`;
  return page(
    title,
    html`<article><header><h1>${title}</h1>${note(`${kind} join${on}, by ${describeStrategy(plan)}.${dry}`)}</header>${[
      tiles({ "Output rows": withCommas(outputRows), ...runFigures(metrics) }),
      hints.length > 0 && html`<ul class="hints">${hints.map(({ message }) => html`<li>${message}</li>`)}</ul>`,
      section("Rows", flowOf(account, plan), accountTable(account)),
      missSection(account),
      multipliedSection(account),
      heaviestKeys &&
        section(
          "Heaviest keys",
          heaviestKeys.flat().length > 0 ? keyTables(heaviestKeys) : note("No key repeats within a side."),
        ),
      runSections(metrics),
    ]}</article>`,
  );
}
