// Runs both city joins on the sample beside them, and shows what they wrote.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const INPUTS = ["examples/cities/sample/cities.csv", "examples/cities/sample/regions.csv"];

function show(title: string, path: string): void {
  console.log(`\n${title}:\n${readFileSync(path, "utf8").trimEnd().replace(/^/gm, "  ")}`);
}

for (const input of INPUTS) show(input, input);
const scratch = mkdtempSync(join(tmpdir(), "mrjoin-demo-"));
try {
  for (const name of ["reduce-side-join", "scalable-join"]) {
    const command = ["run", `examples/cities/${name}.ts`, ...INPUTS];
    const output = join(scratch, name);
    console.log(`\n$ mrjoin ${command.join(" ")} out`);
    execFileSync(process.execPath, ["dist/cli.cjs", ...command, output], { stdio: "inherit" });
    for (const file of readdirSync(output)) if (file !== "_SUCCESS") show(`out/${file}`, join(output, file));
  }
} finally {
  rmSync(scratch, { recursive: true });
}
