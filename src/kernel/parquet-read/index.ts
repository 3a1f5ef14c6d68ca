export { assembleRows, dropRows, writeNestedField } from "./assemble";
export { RowAssembly } from "./assembly";
export { unpackLz4, unpackSnappy } from "./codecs";
export { Entries, ShapeNode } from "./entries";
export { writeFloatText } from "./float-text";
export { countLevels, RunReader, readRuns } from "./runs";
export { Spelling, spellCells } from "./spell";
export { locateFixed, locateSized, lookUpCells, spreadCells } from "./values";
