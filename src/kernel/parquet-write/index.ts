export { Bounds, findBytesBounds, findNumberBounds, findTextBounds } from "./bounds";
export { ColumnTexts, copyColumn, gatherColumn, indexTags, measureColumns, splitColumns } from "./columns";
export { buildDictionary, Dictionary } from "./dictionary";
export { parseTexts, readLongNumber, TextParser } from "./parse";
export { encodeIds, encodeLevels, packBooleans } from "./runs";
export { ShredNode, shredColumn } from "./shred";
export { compressFragment, compressShortTexts, compressSnappy } from "./snappy";
