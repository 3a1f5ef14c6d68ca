// Each folder's index.ts lists what it offers to TypeScript, and scripts/build-kernel.ts generates the bindings.
//
// An index also exports some inner loops, only to keep them from being inlined. V8 allocates registers well in small
// functions and badly in large ones, and it switches to a function's optimised code only at its next call.
export { Results } from "./results";
export { findHashes, Slot } from "./slots";
export { distribute, firstDifference, Item, insertionSort, loadPrefixes, sortItems } from "./sort";
