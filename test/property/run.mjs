// The property test at any size, or against copies of the runtime that each lack one guard.
//   node test/property/run.mjs [--runs 1000] [--seed 1]
//   node test/property/run.mjs --break-guards [--guard PATTERN]
import { mkdirSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { GUARDS } from "./guards.mjs";
import { markedSources, mutate } from "./mutate.mjs";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "1000" },
    seed: { type: "string", default: "1" },
    "break-guards": { type: "boolean" },
    guard: { type: "string", default: "" },
  },
});
const [runs, seed] = [Number(values.runs), Number(values.seed)];
// Inside the project, to find its packages, and two folders down, as the modules are that look for assets/.
const folder = `node_modules/.property-${process.pid}`;
let bundles = 0;

/** The property test, on a copy of the runtime in which these files have this source. */
async function load(changed = new Map()) {
  const outfile = `${folder}/${bundles++}.mjs`;
  const remove = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
      changed.has(path) ? { contents: changed.get(path), loader: "ts" } : undefined,
    );
  const options = { bundle: true, format: "esm", platform: "node", packages: "external", target: "node20" };
  await build({
    ...options,
    entryPoints: ["test/property/check.ts"],
    outfile,
    plugins: [{ name: "guard", setup: remove }],
  });
  return (await import(pathToFileURL(outfile).href)).check;
}

/** A guard is caught by a call that breaks its rule without it, and keeps that rule with it. */
async function breakGuard({ rule, faults, call }, checkBroken) {
  const options = { seed, faults, only: rule };
  let { failures } = await checkBroken({ ...options, from: call, runs: 1 });
  if (failures.length === 0) {
    const search = await checkBroken({ ...options, runs });
    [failures, call] = [search.failures, search.tally.calls];
  }
  if (failures.length === 0) return { caught: false, verdict: "NOT CAUGHT" };
  const intact = await check({ ...options, from: call, runs: 1 });
  if (intact.failures.length > 0) return { caught: false, verdict: `NOT CAUGHT: call ${call} fails with it too` };
  return { caught: true, verdict: `call ${call} fails: ${failures[0].split("\n")[0]}` };
}

// The planned errors are many, and nobody reads their stacks.
Error.stackTraceLimit = 1;
mkdirSync(folder);
process.on("exit", () => rmSync(folder, { recursive: true }));
const check = await load();
if (values["break-guards"]) {
  const sources = markedSources("src");
  const guards = GUARDS.filter(({ name }) => new RegExp(values.guard).test(name));
  if (guards.length === 0) throw new Error(`No guard's name matches "${values.guard}"`);
  for (const guard of guards) {
    const { caught, verdict } = await breakGuard(guard, await load(mutate(sources, guard.mutations)));
    console.log(`Without "${guard.name}", ${verdict}`);
    if (!caught) process.exitCode = 1;
  }
} else {
  for (const faults of [false, true]) {
    const { tally, failures } = await check({ runs: Math.ceil(runs / 2), seed, faults, maxFailures: 10 });
    console.log(faults ? "With failing services:" : "With working services:", JSON.stringify(tally));
    for (const failure of failures) console.log(`FAILED: ${failure}`);
    if (failures.length > 0) process.exitCode = 1;
  }
}
