import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { XMLBuilder, XMLParser } from "fast-xml-parser";
import { EnvironmentError } from "../../errors/errors.ts";

/** Hadoop's settings, by name. */
export type Settings = ReadonlyMap<string, string>;

const SITE_FILES = ["core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml"];
/** The same limit as Hadoop's. It stops settings that refer to each other in a cycle. */
const MAX_SUBSTITUTIONS = 20;

export function formatConfiguration(settings: Record<string, string | number | boolean>): string {
  const property = Object.entries(settings).map(([name, value]) => ({ name, value }));
  return new XMLBuilder({ format: true }).build({ configuration: { property } });
}

export function parseConfiguration(xml: string): Settings {
  const parser = new XMLParser({ parseTagValue: false, htmlEntities: true, isArray: (tag) => tag === "property" });
  const properties: { name: string; value?: string }[] = parser.parse(xml, true).configuration?.property ?? [];
  return new Map(properties.flatMap(({ name, value }) => (value ? [[name, value]] : [])));
}

/** The settings in a folder such as HADOOP_CONF_DIR. */
export function readSiteFiles(dir: string): Settings {
  const files = SITE_FILES.map((name) => join(dir, name)).filter((file) => existsSync(file));
  return new Map(
    files.flatMap((file) => {
      try {
        return [...parseConfiguration(readFileSync(file, "utf8"))];
      } catch (error) {
        throw new EnvironmentError(`${file}: ${(error as Error).message} Fix the file, or unset HADOOP_CONF_DIR.`);
      }
    }),
  );
}

/** A setting, with its references to other settings filled in. */
export function setting(settings: Settings, name: string): string | undefined {
  let value = settings.get(name);
  for (let round = 0; round < MAX_SUBSTITUTIONS; round++) {
    value = value?.replace(/\$\{([^}$ ]+)\}/g, (reference, other) => settings.get(other) ?? reference);
  }
  return value;
}

export function listSetting(settings: Settings, name: string): string[] {
  return (setting(settings, name) ?? "").split(/\s*,\s*/).filter(Boolean);
}
