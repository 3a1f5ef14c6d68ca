import { vi } from "vitest";

/** Hides standard error, where every job built inline says that it was. */
export function quietly(run) {
  const silenced = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  return run().finally(() => silenced.mockRestore());
}
