/** `import()`, which the engine cannot do itself, since it runs from V8's code cache. The build keeps this file apart. */
export function importModule<Module>(specifier: string): Promise<Module> {
  return import(specifier);
}
