// Preloaded to report a process's memory. Unlike getrusage, Linux's own figure leaves out what it had before it became Node.
process.on("exit", () => console.error(require("node:fs").readFileSync("/proc/self/status", "utf8")));
