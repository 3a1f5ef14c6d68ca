export { collect, hashBlock, listKeys, rehash, writeDeferredValues } from "./collect";
export { Collector, KeyEntry } from "./collector";
export { layOut, layOutKeys, layOutValues } from "./lay-out";
