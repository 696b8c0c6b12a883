import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { jsonIn } from "../../core/fields.js";

const SCRIPT = /\.[cm]?[jt]s$/;
const RELATIVE_PATH = /["'](\.\.?\/[\w./-]+)["']/g;
/** Data files are left out, since they change with no edit. */
const SOURCE = /\.(?:[cm]?[jt]s|md|txt)$/;

/** The program that this process runs. */
export interface Program {
  /** From its package's root if that has a name, so that it holds from one release's folder to the next. */
  path: string;
  packageName: string | undefined;
  /** Its package's version, and the text of its file and of those that it names by a relative path. */
  sources: string[];
  /** The environment variables that its sources name, and its own command line's words, each as `name=value`. */
  settings: string[];
}

export function readProgram(): Program {
  // The last script on the command line: `node app.js`, `holdline serve bot.ts`, or the agent of a LiveKit job.
  const script = process.argv.slice(1).findLast((word) => SCRIPT.test(word) && existsSync(word));
  const file = resolve(script ?? process.argv[1] ?? "[eval]");
  let root = dirname(file);
  while (!existsSync(join(root, "package.json")) && root !== dirname(root)) root = dirname(root);
  const manifest = join(root, "package.json");
  const found = existsSync(manifest) ? jsonIn(readFileSync(manifest, "utf8")) : undefined;
  const { name, version = "" } = (found ?? {}) as { name?: string; version?: string };

  const texts = script ? sourcesFrom(file) : [];
  const words = new Set(texts.flatMap((text) => text.match(/\w{2,}/g) ?? []));
  const variables = Object.keys(process.env).filter((key) => words.has(key) && !key.startsWith("HOLDLINE_"));
  const settings = [
    ...variables.sort().map((key) => `${key}=${process.env[key]}`),
    ...(script === process.argv[1] ? process.argv.slice(2) : []).map((word) => `=${word}`),
  ];
  return { path: name ? relative(root, file) : file, packageName: name, sources: [version, ...texts], settings };
}

function sourcesFrom(entry: string): string[] {
  const files = new Set([entry]);
  const texts: string[] = [];
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    texts.push(text);
    for (const [, named = ""] of text.matchAll(RELATIVE_PATH)) {
      const path = resolve(dirname(file), named);
      const source = [path, path.replace(/js$/, "ts"), `${path}.ts`, `${path}.js`].find(isSource);
      if (source) files.add(source);
    }
  }
  return texts;
}

function isSource(path: string): boolean {
  return SOURCE.test(path) && existsSync(path) && statSync(path).isFile();
}
