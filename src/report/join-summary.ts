import { formatSize } from "../errors/sizes.ts";
import { plural, quote, withCommas } from "../errors/wording.ts";
import type { JoinAccount, SideAccount } from "../join/account.ts";
import { SIDE_NAMES } from "../join/options.ts";
import type { JoinPlan } from "../join/plan/plan.ts";
import type { SideFile } from "../join/plan/side.ts";
import { TAGGED } from "../kernel/layout.ts";
import { describeFindings } from "./findings-summary.ts";

const RARE_OUTCOMES = {
  emptyKey: "with an empty key",
  skipped: "skipped (blank or not data)",
  setAside: "set aside",
};

function describeSide(side: SideAccount): string {
  const rarer = Object.entries(RARE_OUTCOMES).flatMap(([outcome, words]) => {
    const rows = side[outcome as keyof SideAccount];
    return rows > 0 ? `${withCommas(rows)} ${words}` : [];
  });
  const outcomes = [`${withCommas(side.matched)} matched`, `${withCommas(side.unmatched)} unmatched`, ...rarer];
  return `${plural(side.rows, "row")} = ${outcomes.join(" + ")}`;
}

export function describeAccount(account: JoinAccount): string {
  const { left, right, outputRows, outputBytes, kind } = account;
  const asCsv = account.isSizeOfCsv ? " as CSV" : "";
  const dry = outputBytes === undefined ? "" : `, ${formatSize(outputBytes)}${asCsv}; not written (--dry-run)`;
  return [
    `left:   ${describeSide(left)}`,
    `right:  ${describeSide(right)}`,
    `output: ${plural(outputRows, "row")} (${kind} join)${dry}`,
    ...describeFindings(account),
  ].join("\n");
}

export function describeStrategy({ strategy, build, partitions }: JoinPlan): string {
  if (strategy === "broadcast") {
    return `broadcast: the ${SIDE_NAMES[build]} side is held in memory and the ${SIDE_NAMES[1 - build]} streamed past it`;
  }
  if (strategy === "hash")
    return `hash: both sides go to disk in ${plural(partitions, "partition")}, each joined through a hash table`;
  return `sort: both sides go to disk in ${plural(partitions, "range")} of keys, each sorted and joined`;
}

function describeOrder({ order, strategy, sortsOutput }: JoinPlan): string {
  if (order)
    return `${order === "key" ? "by key" : "the left rows' order"}${sortsOutput ? ", restored by one more pass" : ""}`;
  const natural = strategy === "broadcast" ? "the right rows' order" : "by partition, the same on every run";
  return `${natural}; --order left or --order key changes it`;
}

export function describeFiles(files: SideFile[]): string {
  return files.length === 1 ? files[0].ref.name : plural(files.length, "file");
}

export function describePlan(plan: JoinPlan): string {
  const sides = plan.sides.map(({ files, bytes, names, keys, hasHeader, delimiter }, side) => {
    const facts = [
      describeFiles(files),
      formatSize(bytes),
      plural(names.length, "column") +
        (delimiter === undefined || delimiter === TAGGED
          ? ""
          : ` separated by ${quote(String.fromCharCode(delimiter))}`),
      hasHeader ? "header" : "no header",
      ...(keys.length > 0 ? [`key ${keys.map((key) => quote(names[key])).join(" + ")}`] : []),
    ];
    return `${`${SIDE_NAMES[side]}:`.padEnd(10)}${facts.join(", ")}`;
  });
  return [
    ...sides,
    `join:     ${plan.kind}`,
    `strategy: ${describeStrategy(plan)}`,
    `order:    ${describeOrder(plan)}`,
  ].join("\n");
}
