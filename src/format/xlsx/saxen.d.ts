// The package has no types. These are the parts that xml.ts uses.
declare module "saxen" {
  export class Parser {
    on(event: "openTag", listener: (name: string, attributes: () => Record<string, string>) => void): this;
    on(event: "closeTag" | "text" | "cdata", listener: (nameOrText: string) => void): this;
    on(event: "error" | "warn", listener: (error: Error) => void): this;
    write(xml: string): this;
    end(): void;
  }
}
