export { countHits, dropUnmatched, joinInOrder, pairUpPlainly, probe, settlePlainly, settleTable } from "./probe";
export { fitRecords, listRecords, pack, packPlainly, writePieces } from "./records";
export { addHits, countUnwritten, hitsOf, listMultiplied, measureUnwritten, noteMultiplied } from "./repeats";
export { writeKey } from "./row-key";
export { chooseByHash, chooseByRange, scatter, searchKeys } from "./scatter";
export { buildTable, fetchChains, firstRepeated, insertBlock, lookAhead, lookUp, uniteMarks } from "./table";
export { offerKey } from "./top-keys";
