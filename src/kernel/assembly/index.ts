// The loops of `Loops` in ../kernel.ts. The few others are exported only to keep them from being inlined:
// V8 finds registers for small loops, and not for large ones.
export { collect, layOut, listKeys, rehash } from "./collect";
export { sortItems } from "./keys";
export { fitRecords, listRecords, pack, scatter, writePieces } from "./records";
export { countUnwritten, hitsOf, listMultiplied, measureUnwritten, noteMultiplied } from "./repeats";
export { writePart } from "./row-key";
export { scan, scanPlainRows } from "./scan";
export { offerKey } from "./shortlist";
export {
  buildTable,
  countHits,
  dropUnmatched,
  firstRepeated,
  joinInOrder,
  lookAhead,
  pairUpPlainly,
  probe,
  settleTable,
  uniteMarks,
} from "./table";
