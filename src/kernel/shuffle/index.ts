export { collect, hashAhead, listKeys, rehash, spellOutValues } from "./collect";
export { layOut, layOutKeys, layOutValues } from "./lay-out";
