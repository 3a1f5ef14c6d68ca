// Checks the user's spelling of a delimiter, a comment character and an escape.

import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";

const DELIMITER_NAMES: Record<string, string> = { tab: "\t", comma: ",", semicolon: ";", pipe: "|", space: " " };
const CHARACTER_CODE = /\\(?:t|([0-3][0-7]{2})|x([\da-f]{2})|u([\da-f]{4}))/gi;

export const ESCAPES = ["backslash", "none"] as const;

function unescaped(text: string): string {
  return text.replace(CHARACTER_CODE, (_code, octal, hex, unicode) => {
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    return hex || unicode ? String.fromCharCode(Number.parseInt(hex ?? unicode, 16)) : "\t";
  });
}

export function isOneAsciiCharacter(text: string): boolean {
  return text.length === 1 && text < "\x80";
}

/** The text that a user's spelling of a delimiter stands for. */
export function parseDelimiter(text: string, option: string): string {
  if (Object.hasOwn(DELIMITER_NAMES, text)) return DELIMITER_NAMES[text];
  const delimiter = unescaped(text);
  // A word is far more likely to be a misspelt name than a delimiter.
  if (delimiter && !/["\r\n]|^[a-z]{2,}$/i.test(delimiter)) return delimiter;
  const names = Object.keys(DELIMITER_NAMES).join(", ");
  const forms = `characters other than a quote or a line break, a code such as \\001, or one of ${names}`;
  throw new UsageError(`${option} takes ${forms}, not ${quote(text)}`);
}

/** The byte that a user's spelling of an output's delimiter stands for. */
export function parseOutputDelimiter(text: string, option: string): number {
  const delimiter = parseDelimiter(text, option);
  if (isOneAsciiCharacter(delimiter)) return delimiter.charCodeAt(0);
  throw new UsageError(`${option} takes one ASCII character, or a name such as "tab", not ${quote(text)}`);
}

export function checkComment(comment: string | undefined, option: string): void {
  if (comment === undefined || /^[!#-~]$/.test(comment)) return;
  throw new UsageError(`${option} takes one visible ASCII character other than a quote, not ${quote(String(comment))}`);
}
