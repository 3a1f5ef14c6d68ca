import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { dirname, extname, isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  type BuildFailure,
  type BuildOptions,
  type BuildResult,
  type Loader,
  type Metafile,
  type Plugin,
  build as runEsbuild,
  type TransformFailure,
} from "esbuild";
import { PACKAGE_ENTRY } from "../../engine/package-files.ts";
import { EnvironmentError, UsageError } from "../../errors/errors.ts";

/** Resolves "mrjoin" to the running copy of this package, which a job must share with the engine. */
const ownPackage: Plugin = {
  name: "own-package",
  setup(build) {
    // `require` takes no URL, so CommonJS gets the package through an ES module inside the bundle.
    build.onResolve({ filter: /^mrjoin$/ }, ({ kind }) =>
      kind === "require-call"
        ? { path: "mrjoin", namespace: "required" }
        : { path: PACKAGE_ENTRY.href, external: true },
    );
    build.onLoad({ filter: /^mrjoin$/, namespace: "required" }, () => ({ contents: 'export * from "mrjoin";' }));
  },
};

/** Leaves installed packages where they are, so that they find their own files, and points at them by URL. */
const installedPackages: Plugin = {
  name: "installed-packages",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === "entry-point") return undefined;
      const found = await build.resolve(path, { kind, resolveDir, pluginData: true });
      if (!/[\\/]node_modules[\\/].*\.[cm]?js$/.test(found.path)) return undefined;
      return { path: kind === "require-call" ? found.path : pathToFileURL(found.path).href, external: true };
    });
  },
};

/** Keeps `import.meta`, `__dirname` and `__filename` pointing at each source file instead of at the bundle. */
const originalPaths: Plugin = {
  name: "original-paths",
  setup(build) {
    build.onLoad({ filter: /\.[cm]?[jt]s$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;
      const [file, folder, url] = [path, dirname(path), pathToFileURL(path).href].map((text) => JSON.stringify(text));
      const define = {
        "import.meta.url": url,
        "import.meta.filename": file,
        "import.meta.dirname": folder,
        __filename: file,
        __dirname: folder,
      };
      const loader = extname(path).slice(-2) as Loader;
      return build.esbuild.transform(source, { define, loader, sourcefile: path, sourcemap: "inline" }).then(
        ({ code }) => ({ contents: code, loader: "js" }),
        ({ errors }: TransformFailure) => ({ errors }),
      );
    });
  },
};

/** If esbuild's child process cannot start, its "error" event has no listener and would crash us, so this adds one. */
function startBuild(options: BuildOptions): Promise<BuildResult<{ write: false }>> {
  const listen = (message: unknown): unknown => (message as { process: ChildProcess }).process.on("error", () => {});
  subscribe("child_process", listen);
  try {
    return runEsbuild({ ...options, write: false });
  } finally {
    unsubscribe("child_process", listen);
  }
}

/** The files in a bundle, and those that it imports from installed packages. */
function sourcesIn({ inputs }: Metafile): string[] {
  const imported = Object.values(inputs).flatMap(({ imports }) => imports.filter(({ external }) => external));
  const installed = imported.map(({ path }) => (path.startsWith("file:") ? fileURLToPath(path) : path));
  return [...new Set([...Object.keys(inputs).map((path) => resolve(path)), ...installed.filter(isAbsolute)])];
}

/** A job module and its imports, as one ES module with a source map. Installed packages are in it if `portable`. */
export async function bundleJob(path: string, portable = false): Promise<{ code: string; sources: string[] }> {
  try {
    const { outputFiles, metafile } = await startBuild({
      entryPoints: [path],
      bundle: true,
      metafile: true,
      absWorkingDir: process.cwd(),
      format: "esm",
      platform: "node",
      target: "node26",
      keepNames: true,
      // Without the "module" condition, whose files only a bundler can load.
      conditions: [],
      // Paths in the source map are then absolute.
      outdir: "/",
      sourceRoot: "file:///",
      sourcemap: "inline",
      sourcesContent: false,
      banner: {
        js: `const require = (await import("node:module")).createRequire(${portable ? "process.execPath" : JSON.stringify(path)});`,
      },
      plugins: portable ? [ownPackage, originalPaths] : [ownPackage, installedPackages, originalPaths],
      logLevel: "silent",
    });
    return { code: outputFiles[0].text, sources: sourcesIn(metafile as Metafile) };
  } catch (error) {
    const [first] = (error as BuildFailure).errors ?? [];
    // esbuild loses the reason why its own process did not start.
    if (!first)
      throw new EnvironmentError(`cannot run esbuild (${(error as Error).message}); check ulimit -n and ulimit -u`, {
        cause: error,
      });
    throw new UsageError(first.location ? `${first.location.file}:${first.location.line}: ${first.text}` : first.text);
  }
}
