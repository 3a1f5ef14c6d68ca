/** Normalises, and perhaps lower-cases, UTF-8 text that is not ASCII. Writes it at `out` and returns its end. */
export declare function foldText(start: usize, end: usize, out: usize, keyRules: i32): usize;

/** The UTF-8 of the lower case of a character from U+0080 to U+FFFF, lowest byte first, or a CHAR_ constant. */
export declare function foldChar(code: i32): i32;
