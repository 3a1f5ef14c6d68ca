const LONGEST_QUOTE = 80;

/** All but printable ASCII and the line feed. */
const UNUSUAL = /[^\n -~]/gu;
/** Control and format characters, spaces, blank glyphs, and halves of surrogate pairs. */
const INVISIBLE = "[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Z}\\p{Default_Ignorable_Code_Point}\\u2800]";
/** It is made on first use, since a pattern of Unicode properties would slow every start. */
let invisible: RegExp | undefined;

function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Escapes every invisible character but the space and the line feed, so text hides nothing and moves no cursor. */
export function printable(text: string): string {
  return text.replace(UNUSUAL, (char) => {
    invisible ??= new RegExp(INVISIBLE, "u");
    return invisible.test(char) ? escaped(char) : char;
  });
}

/** A user's text as it appears in a message: quoted, escaped and short. */
export function quote(text: string): string {
  const quoted = JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text);
  // A letter with a separate accent looks the same as the composed letter.
  return printable(quoted.normalize() === quoted ? quoted : quoted.replace(UNUSUAL, escaped));
}

/** 1234567 as 1,234,567. `toLocaleString` would load ICU's data, which takes longer than a small join. */
export function withCommas(value: number): string {
  return String(value).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Quotes text as one word for a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
