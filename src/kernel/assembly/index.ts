// The loops of `Loops` in ../kernel.ts. The few others are exported only to keep them from being inlined:
// V8 finds registers for small loops, and not for large ones.
export { collect, hashAhead, layOut, layOutKeys, layOutValues, listKeys, rehash } from "./collect";
export { sortItems } from "./keys";
export { countHits, dropUnmatched, joinInOrder, pairUpPlainly, probe, settleTable } from "./probe";
export { fitRecords, listRecords, pack, scatter, writePieces } from "./records";
export { countUnwritten, hitsOf, listMultiplied, measureUnwritten, noteMultiplied } from "./repeats";
export { writePart } from "./row-key";
export { scan, scanPlainRows } from "./scan";
export { offerKey } from "./shortlist";
export { findHashes } from "./slots";
export { buildTable, firstRepeated, lookAhead, uniteMarks } from "./table";
