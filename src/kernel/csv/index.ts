export { scanAnyRow } from "./any-row";
export { scanPlainRows } from "./plain-rows";
export { scanQuotedRow } from "./quoted-row";
export { scan } from "./scan";
