import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execute } from "../support/command.ts";
import { ROOT, scratch } from "../support/files.ts";

test("in a user's project, the examples compile against the built types, and misfits do not", async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    target: "es2022",
    module: "nodenext",
    allowImportingTsExtensions: true,
    typeRoots: [join(ROOT, "node_modules/@types")],
  };
  const project = scratch({
    "package.json": '{"type": "module"}',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  const installed = join(project, "node_modules/mrjoin");
  for (const file of ["package.json", "build/kernel-binary.d.ts"]) cpSync(join(ROOT, file), join(installed, file));
  for (const source of ["examples", "test/types/misfits.ts"])
    cpSync(join(ROOT, source), join(project, source), { recursive: true });
  const tsc = (...args) => execute(project, [process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), ...args]);

  const built = await tsc("-p", join(ROOT, "tsconfig.types.json"), "--outDir", join(installed, "dist/types"));
  expect(built).toMatchObject({ code: 0, stdout: "" });
  expect(await tsc()).toMatchObject({ code: 0, stdout: "" });
});
