export { collect, layOut, listKeys, rehash } from "./collect";
export { sortItems } from "./keys";
// Exported only to keep them from being inlined: V8 finds registers for small loops, and not for large ones.
export { fitRecords, listRecords, pack, scatter, writePieces } from "./records";
export { writePart } from "./row-key";
export { scan } from "./scan";
export {
  buildTable,
  firstRepeated,
  joinInOrder,
  lookAhead,
  pairUpPlainly,
  probe,
  settleTable,
  uniteMarks,
} from "./table";
