// The options that only `mrjoin join` has, with their help.

export const KEYS = {
  "--on <columns>": "key columns of both sides: names, or positions from 1",
  "--left-on <columns>": "key columns of the left side",
  "--right-on <columns>": "key columns of the right side",
  "-i, --ignore-case": "match keys in any letter case",
  "--numeric": "match numbers by value: 007, 7 and 7.0",
  "--exact": "let outer spaces and the Unicode form of accents count",
  "--match-empty": "let an empty key part match another",
};
export const KINDS = {
  "--inner": "rows with a partner (the default)",
  "--left": "also left rows without one",
  "--right": "also right rows without one",
  "--full": "also rows of either side without one",
  "--semi": "left rows with a partner, once each",
  "--anti": "left rows without a partner",
  "--cross": "every left row with every right row",
  "--validate <1:1|m:1|1:m>": "fail if a key repeats on a side marked 1",
  "--unmatched-left <file>": "write left rows without a partner there",
  "--unmatched-right <file>": "write right rows without a partner there",
  "--fail-on-unmatched": "exit 1 if a left row has no partner",
  "--max-rows <count>": "fail, before writing, if the output would have more rows",
  "--dry-run": "give the account and the output's size, and write no rows",
};
export const OUTPUT = {
  "-o, --output <file>": "a file, or FOLDER/ for part files (default: standard output)",
  "--overwrite": "replace an earlier output folder",
  "--select <columns>": "pick and order the output's columns",
  "--indicator <name>": "add a column that says both, left or right",
  "--suffix <text>": "added to a right name that is taken (default: _right)",
  "--order <left|key>": "keep the left rows' order, or sort by key",
  "--output-delimiter <char>": "(default: the left side's)",
  "--crlf": "end lines with CR LF",
  "--bom": "start with a byte order mark, for Excel",
  "--stats <file>": "write the account of rows as JSON",
  "--report <file.html>": "write a page that shows what the join did",
  "-q, --quiet": "print no account and no progress",
};
/** Each also has a form for the left side and one for the right. */
export const READING_PER_SIDE = {
  "-d, --delimiter <char>": "(default: comma, semicolon, tab or bar, found per file)",
  "--encoding <name>": "such as windows-1252 or utf-16 (default: utf-8)",
  "--header": "the first row names the columns",
  "--no-header": "the first row is data",
  "--skip <lines>": "pass over lines at the top",
};
export const READING = {
  "--no-quotes": "read quotes as plain text",
  "--pad-rows": "fill short rows with empty fields",
  "--bad-rows <file>": "set rows of the wrong width aside there, and go on",
};
export const PLANNING = {
  "--strategy <broadcast|hash|sort>": "(default: by the inputs' sizes and the memory)",
  "--explain": "print the plan instead of running it",
};
/** The forms of READING_PER_SIDE for one side. */
export const SIDED_FLAGS = Object.keys(READING_PER_SIDE).flatMap((flags) =>
  ["left", "right"].map((side) => flags.replace(/.*--/, `--${side}-`)),
);
