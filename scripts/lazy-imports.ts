import type { Plugin } from "esbuild";

/** Modules that a join imports but seldom calls, with the functions that are used of each. Loading them takes 3 ms. */
const SELDOM_CALLED = [
  { name: "node:child_process", importer: /commander/, functions: ["spawn"] },
  { name: "fastest-levenshtein", importer: /columns\.ts$/, functions: ["closest"] },
];

/** Has the bundle load those modules at their first call. */
export const lazyImports: Plugin = {
  name: "lazy imports",
  setup(build) {
    for (const { name, importer, functions } of SELDOM_CALLED) {
      const filter = new RegExp(`^${name}$`);
      const wrappers = functions.map((own) => `export const ${own} = (...args) => require("${name}").${own}(...args);`);
      build.onResolve({ filter }, (args) => (importer.test(args.importer) ? { path: name, namespace: "lazy" } : null));
      build.onLoad({ filter, namespace: "lazy" }, () => ({
        contents: `${wrappers.join("\n")}\nexport default { ${functions} };`,
      }));
    }
  },
};
