import { hostname } from "node:os";
import { canonical } from "../../core/fields.js";
import type { Journal, WriteOrigin } from "../../journal/journal.js";
import { definitionsOf, type Tool } from "../tool.js";
import { digest } from "./digest.js";
import { type Program, readProgram } from "./program.js";

/** The name of a bot that was given none. */
export const UNNAMED = "bot";

/** A setting that chooses a backend, by its name or by holding a URL. Others, such as a port, differ among replicas. */
const BACKEND_SETTING = /^\w*(?:BACKEND|TENANT|ACCOUNT|_HOST)\w*=|:\/\//;
const QUOTED_ORIGIN = /(?<=["'`])\w+:\/\/[^/"'`\s]+/g;

let program: (Pick<Program, "packageName" | "settings"> & { id: string; edition: string }) | undefined;

/** The origin of a bot in this process. `wording` is whatever it is known by, besides its tools. */
export function originOf(journal: Journal, wording: readonly unknown[], tools: readonly Tool[]): WriteOrigin {
  if (!program) {
    const { path, packageName, sources, settings } = readProgram();
    const quoted = new Set(sources.flatMap((text) => text.match(QUOTED_ORIGIN) ?? []));
    const backends = [...settings.filter((each) => BACKEND_SETTING.test(each)), ...[...quoted].sort()];
    program = { packageName, settings, id: digest([packageName, path, backends]), edition: digest(sources) };
  }
  // Containers give different bots one path, and only a database is shared between machines.
  const place = journal.file ? "" : (program.packageName ?? hostname());
  const described = [...definitionsOf(tools).values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, effect, description, spec }) => [
      name,
      effect === "write" && [description, canonical(spec.parameters)],
    ]);
  const { id, settings, edition } = program;
  return { program: id, setup: digest([place, settings]), edition, wording: digest([wording, described]) };
}

/** Other wording is a redeploy only if the code was edited and its settings were not. Otherwise it is another tenant. */
export function isSameBot(a: WriteOrigin, b: WriteOrigin): boolean {
  const redeployed = a.setup === b.setup && a.edition !== b.edition;
  return a.program === b.program && (a.wording === b.wording || redeployed);
}
