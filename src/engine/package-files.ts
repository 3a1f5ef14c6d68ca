// Where this package's own files are, both when it runs from its build and when Node runs its source.
const IS_BUILT = !import.meta.url.endsWith(".ts");

export const BUILD_FOLDER = new URL(IS_BUILT ? "./" : "../../dist/", import.meta.url);
/** What `import "mrjoin"` loads, and what a worker thread runs. */
export const PACKAGE_ENTRY = new URL(IS_BUILT ? "./index.js" : "../index.ts", import.meta.url);
export const WORKER_ENTRY = new URL(IS_BUILT ? "./worker.cjs" : "../worker.ts", import.meta.url);
