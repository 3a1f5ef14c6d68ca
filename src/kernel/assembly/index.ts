export { collect, layOut, listKeys, rehash } from "./collect";
export { sortItems } from "./keys";
export { fitRecords, listRecords, pack, scatter } from "./records";
export { scan } from "./scan";
export { buildTable, firstRepeated, joinInOrder, probe, settleTable, uniteMarks } from "./table";
