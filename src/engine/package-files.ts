// Where this package's own files are, both when it runs from its build and when Node runs its source.
const IS_BUILT = !import.meta.url.endsWith(".ts");

/** The build puts all modules into this one folder. */
export const BUILD_FOLDER = new URL(IS_BUILT ? "./" : "../../dist/", import.meta.url);

export function entryUrl(name: "index" | "worker"): URL {
  return new URL(IS_BUILT ? `./${name}.js` : `../${name}.ts`, import.meta.url);
}
