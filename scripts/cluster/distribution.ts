import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A Hadoop release on this machine, and a Java that runs it. */
export interface Distribution {
  version: string;
  home: string;
  javaHome: string;
}

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "mrjoin");
const POM = fileURLToPath(new URL("pom.xml", import.meta.url));

/** Downloads what is not cached yet. */
export function installDistribution(version: string): Distribution {
  mkdirSync(CACHE, { recursive: true });
  return { version, home: installJars(version), javaHome: findJava(javasFor(version)) };
}

/** The major versions of Java that run a Hadoop release, the preferred one first. */
function javasFor(version: string): number[] {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major > 3 || (major === 3 && minor >= 5)) return [25];
  return major === 3 && minor >= 3 ? [17, 11, 8] : [8];
}

/** MapReduce's jars get their own folder, as in Apache's tarball, so that class path mistakes show up in tests. */
function installJars(version: string): string {
  const home = join(CACHE, `hadoop-${version}`);
  if (existsSync(home)) return home;
  const draft = mkdtempSync(`${home}.draft-`);
  const common = join(draft, "share/hadoop/common");
  const mapreduce = join(draft, "share/hadoop/mapreduce");
  const settings = [`-Dhadoop.version=${version}`, "-DincludeScope=runtime", `-DoutputDirectory=${common}`];
  // Maven gives Hadoop 2 two versions of ASM, and the newer one breaks WebHDFS.
  if (version.startsWith("2.")) settings.push("-DexcludeGroupIds=org.ow2.asm");
  const goals = ["enforcer:enforce", "dependency:copy-dependencies"];
  download(`Hadoop ${version}`, "mvn", ["-B", "-q", "-f", POM, ...goals, ...settings]);
  mkdirSync(mapreduce);
  for (const jar of readdirSync(common).filter((name) => name.startsWith("hadoop-mapreduce-"))) {
    renameSync(join(common, jar), join(mapreduce, jar));
  }
  renameSync(draft, home);
  return home;
}

/** An installed Java of one of these major versions, or else the first of them from conda-forge. */
function findJava(majors: number[]): string {
  const prefix = join(CACHE, `java-${majors[0]}`);
  const cached = join(prefix, "bin/java");
  const installed = [join(process.env.JAVA_HOME || prefix, "bin/java"), "java", ...globSync("/usr/lib/jvm/*/bin/java")];
  for (const java of [...installed, cached]) {
    const found = describeJava(java);
    if (found && majors.includes(found.major)) return found.home;
  }
  const what = `Java ${majors[0]} (or set JAVA_HOME to one)`;
  download(what, "micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `openjdk=${majors[0]}`]);
  const downloaded = describeJava(cached);
  if (!downloaded) throw new Error(`${cached} does not start`);
  return downloaded.home;
}

function describeJava(java: string): { major: number; home: string } | undefined {
  const { stderr } = spawnSync(java, ["-XshowSettings:properties", "-version"], { encoding: "utf8" });
  const major = stderr?.match(/java\.specification\.version = (?:1\.)?(\d+)/)?.[1];
  const home = stderr?.match(/java\.home = (.*?)(?:\/jre)?$/m)?.[1];
  return major && home ? { major: Number(major), home } : undefined;
}

function download(what: string, tool: string, args: string[]): void {
  console.error(`Downloading ${what} into ${CACHE}`);
  try {
    execFileSync(tool, args, { stdio: ["ignore", 2, 2] });
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    throw new Error(missing ? `Install ${tool}: it downloads ${what}` : `${tool} could not download ${what}`);
  }
}
