import { printable } from "../../errors/wording.ts";

/** HTML that is safe as it is. Everything else that goes into a page is text. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | undefined | false | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === undefined || content === false) return "";
  return printable(String(content)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A template whose values are escaped, unless they are markup themselves. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, at) => part + sourceOf(values[at])).join(""));
}
