/** Normalises, and perhaps lower-cases, UTF-8 text that is not ASCII. Writes it at `out` and returns its end. */
export declare function foldText(start: usize, end: usize, out: usize, keyRules: i32): usize;
