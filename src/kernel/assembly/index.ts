// The loops of `Loops` in ../kernel.ts. The others are exported only to keep them from being inlined:
// V8 finds registers for small loops and not for large ones, and optimises a function only between its calls.

export { scanAnyRow } from "./any-row";
export { collect, hashAhead, listKeys, rehash, spellOutValues } from "./collect";
export { layOut, layOutKeys, layOutValues } from "./lay-out";
export { scanPlainRows } from "./plain-rows";
export { countHits, dropUnmatched, joinInOrder, pairUpPlainly, probe, settlePlainly, settleTable } from "./probe";
export { scanQuotedRow } from "./quoted-row";
export { fitRecords, listRecords, pack, packPlainly, writePieces } from "./records";
export { addHits, countUnwritten, hitsOf, listMultiplied, measureUnwritten, noteMultiplied } from "./repeats";
export { writeKey } from "./row-key";
export { scan } from "./scan";
export { chooseByHash, chooseByRange, scatter, searchKeys } from "./scatter";
export { offerKey } from "./shortlist";
export { findHashes } from "./slots";
export { distribute, firstDifference, loadPrefixes, sortFew, sortItems } from "./sort";
export { buildTable, fetchChains, firstRepeated, insertBlock, lookAhead, lookUp, uniteMarks } from "./table";
