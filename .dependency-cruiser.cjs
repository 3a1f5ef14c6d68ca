// The layers of docs/architecture.md. A folder imports only those before it.
const LAYERS = [
  "errors",
  "kernel",
  "writable",
  "fs",
  "format",
  "engine",
  "runner",
  "mapreduce",
  "join",
  "report",
  "library",
  "cli",
];

function forbid(name, from, to) {
  return { name, severity: "error", from, to };
}

module.exports = {
  forbidden: [
    ...LAYERS.map((layer, index) =>
      forbid(
        `layer-${layer}`,
        { path: `^src/${layer}/` },
        { path: "^src/", pathNot: `^src/(${LAYERS.slice(0, index + 1).join("|")})/` },
      ),
    ),
    forbid("a-join-is-no-user-job", { path: "^src/join/" }, { path: "^src/mapreduce/" }),
    forbid("only-the-ways-in-choose-a-runner", { path: "^src/(mapreduce|join|report)/" }, { path: "^src/runner/" }),
    forbid("the-embedded-engine-needs-no-yarn", { path: "^src/runner/local/" }, { path: "^src/runner/yarn/" }),
    forbid(
      "hdfs-is-one-file-system-among-others",
      { path: "^src/", pathNot: "^src/(fs/|runner/yarn/|cli/fs-actions)" },
      { path: "^src/fs/hdfs/" },
    ),
    forbid(
      "only-a-format-scans-its-files",
      { path: "^src/", pathNot: "^src/format/" },
      { path: "^src/format/(text/(text-reader|text-layout|line-counter)|csv/(csv-format|table-rules))" },
    ),
    forbid("examples-use-the-public-entry", { path: "^examples/" }, { path: "^src/", pathNot: "^src/index\\.ts$" }),
    forbid("no-cycles", {}, { circular: true }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
