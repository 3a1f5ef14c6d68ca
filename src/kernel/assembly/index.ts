export { collect, layOut, listKeys, rehash } from "./collect";
export { sortItems } from "./keys";
export { scan } from "./scan";
