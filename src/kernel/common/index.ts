export { findHashes } from "./slots";
export { distribute, firstDifference, loadPrefixes, sortFew, sortItems } from "./sort";
