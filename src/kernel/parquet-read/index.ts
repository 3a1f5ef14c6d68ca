export { assembleRows, dropRows, writeFlatRows, writeNestedField } from "./assemble";
export { RowAssembly } from "./assembly";
export { unpackLz4, unpackSnappy } from "./codecs";
export { ColumnPart, Entries } from "./entries";
export { writeAnyFloat } from "./float-text";
export { countLevels, RunReader, readRuns, unpackBits } from "./runs";
export { checkStrings, Spelling, spellCells, spellFloats, spellSigned } from "./spell";
export { locateFixed, locateIndexed, locateSized, lookUpCells, spreadCells } from "./values";
