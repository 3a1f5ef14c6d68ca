import { EnvironmentError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";

export const UMASK_SETTING = "fs.permissions.umask-mode";
const SHIFTS = { u: 6, g: 3, o: 0 };
const RIGHTS = { r: 4, w: 2, x: 1 };

/** The bits that new files lack. Hadoop takes them in octal, or takes the rights to allow, as in `u=rwx,g=rx,o=`. */
export function parseUmask(text = "022"): number {
  if (/^[0-7]{1,4}$/.test(text)) return Number.parseInt(text, 8) & 0o777;
  let allowed = 0;
  for (const clause of text.split(",")) {
    const [isValid, who, rights] = /^\s*([ugoa]*)[+=]([rwx]*)\s*$/.exec(clause) ?? [];
    if (!isValid) throw new EnvironmentError(`cannot read ${UMASK_SETTING}, ${quote(text)}; write it in octal, as 027`);
    for (const [letter, shift] of Object.entries(SHIFTS)) {
      if (who && !who.includes("a") && !who.includes(letter)) continue;
      for (const right of rights) allowed |= RIGHTS[right as keyof typeof RIGHTS] << shift;
    }
  }
  return 0o777 & ~allowed;
}

/** A mode as `ls -l` shows it, such as `rw-r-----`. */
export function modeLetters(mode: number): string {
  return [..."rwxrwxrwx"].map((letter, index) => (mode & (0o400 >> index) ? letter : "-")).join("");
}
