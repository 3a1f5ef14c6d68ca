// The layers of docs/architecture.md. Every layer may import `errors`, and itself.
const MAY_IMPORT = {
  boot: [],
  errors: [],
  kernel: [],
  writable: [],
  fs: [],
  format: ["kernel", "writable", "fs"],
  job: ["writable", "fs", "format"],
  task: ["kernel", "writable", "fs", "format", "job"],
  "runner/local": ["kernel", "writable", "fs", "format", "job", "task"],
  // A container runs the embedded engine on its slice of the tasks.
  "runner/yarn": ["kernel", "writable", "fs", "format", "job", "task", "runner/local"],
  join: ["kernel", "writable", "fs", "format", "job", "task"],
  report: ["fs", "job", "join"],
  launch: ["kernel", "writable", "fs", "format", "job", "task", "runner", "join", "report"],
  testing: ["kernel", "writable", "fs", "format", "job", "task", "launch"],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([layer, below]) => ({
      name: `layer-${layer.replace("/", "-")}`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${["errors", layer, ...below].join("|")})/` },
    })),
    {
      name: "examples-use-the-public-entry",
      severity: "error",
      from: { path: "^examples/" },
      to: { path: "^src/", pathNot: "^src/index\\.ts$" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
