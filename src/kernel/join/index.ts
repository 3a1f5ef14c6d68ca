export { OutputCursor, quoteBlankRow, Rule, Step } from "./emit";
export {
  addHits,
  countHits,
  countPairs,
  countPairsOfKey,
  countUnwritten,
  hitsOf,
  measureRecords,
  measureUnwritten,
} from "./hits";
export { Join, Side, Sums } from "./join";
export { countKeys, KeyLog, logKey, offerCount } from "./key-counts";
export { addBuckets, measurePairs, measureRepeatedKeys, multiplyTotals, Sketch } from "./output-size";
export { Packing } from "./packing";
export { countTableRecords, dropUnmatched, finishTable, joinInOrder, probe, probeFast } from "./probe";
export { fitRecords, listRecords, pack, packFast, packTagged, writePieces } from "./records";
export { writeKey } from "./row-key";
export { chooseByHash, chooseByRange, scatter, searchKeys, sketchRecords } from "./scatter";
export {
  buildTable,
  Entry,
  firstRepeated,
  HashTable,
  insertBlock,
  lookUp,
  lookUpBlock,
  mergeMarks,
  prefetchChains,
} from "./table";
export { offerKey, RankedKey, TopKeys } from "./top-keys";
