export { quoteFault, scanAnyRow } from "./any-row";
export { countLineBreaks } from "./count-lines";
export { Dialect } from "./dialect";
export { quoteClosedAfterBackslash, quoteThatMergesRows } from "./doubtful-quotes";
export { holdsNames, isHeaderCopy } from "./line-kinds";
export { scanPlainRows } from "./plain-rows";
export { scanQuotedRow } from "./quoted-row";
export { rewriteRows } from "./rewrite";
export { fitRow, scan } from "./scan";
