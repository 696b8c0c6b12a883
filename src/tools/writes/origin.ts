import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { canonical, jsonIn } from "../../core/fields.js";
import type { Journal, WriteOrigin } from "../../journal/journal.js";
import { definitionsOf, type Tool } from "../tool.js";
import { digest } from "./digest.js";

/** The name of a bot that was given none. */
export const UNNAMED = "bot";

interface Program {
  /** From its package's root if that has a name, so that it holds from one release's folder to the next. */
  path: string;
  packageName: string | undefined;
  edition: string;
}

let program: Program | undefined;

/** The origin of a bot in this process. `wording` is whatever else it is known by. */
export function originOf(journal: Journal, wording: readonly unknown[], tools: readonly Tool[]): WriteOrigin {
  const { path, packageName, edition } = (program ??= readProgram());
  const all = [...definitionsOf(tools).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const writes = all.filter(({ effect }) => effect === "write");
  return {
    file: digest([packageName, path]),
    // Containers give different bots one path, and only a database is shared between machines.
    place: digest([journal.file ? "" : (packageName ?? hostname())]),
    edition,
    persona: digest([wording, all.map(({ name }) => name)]),
    writes: digest(writes.map(({ name, description, spec }) => [name, description, canonical(spec.parameters)])),
  };
}

/**
 * A replica has the same file and differs in nothing. A redeploy has edited the file, and may differ in one respect.
 * One that differs with no edit is the same code set up for another tenant.
 */
export function isSameBot(a: WriteOrigin, b: WriteOrigin): boolean {
  const differences = Number(a.persona !== b.persona) + Number(a.writes !== b.writes);
  const redeployed = a.place === b.place && a.edition !== b.edition;
  return a.file === b.file && differences <= (redeployed ? 1 : 0);
}

function readProgram(): Program {
  // The last script on the command line: `node app.js`, `holdline serve bot.ts`, or the agent of a LiveKit job.
  const script = process.argv.slice(1).findLast((word) => /\.[cm]?[jt]s$/.test(word) && existsSync(word));
  const file = resolve(script ?? process.argv[1] ?? "[eval]");
  let root = dirname(file);
  while (!existsSync(join(root, "package.json")) && root !== dirname(root)) root = dirname(root);
  const manifest = join(root, "package.json");
  const found = existsSync(manifest) ? jsonIn(readFileSync(manifest, "utf8")) : undefined;
  const { name, version } = (found ?? {}) as { name?: string; version?: string };
  const edition = digest([script && readFileSync(script, "utf8"), version]);
  return { path: name ? relative(root, file) : file, packageName: name, edition };
}
