/**
 * Restores class names, which error messages use, where esbuild writes `Text=class _Text`.
 * esbuild's keepNames option would do the same, but halves the speed of jobs.
 */
export function withOwnClassNames(bundle: string): string {
  let code = bundle;
  for (const [, own, given] of bundle.matchAll(/\b(\w+)\s*=\s*class\s+(_\1)\b/g)) {
    code = code.replace(new RegExp(`\\b${given}\\b`, "g"), own);
  }
  return code;
}
