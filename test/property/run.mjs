// The property test at any size, or against copies of the runtime that each lack one guard.
//   node test/property/run.mjs [--runs 1000] [--seed 1]
//   node test/property/run.mjs --break-guards
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { GUARDS } from "./guards.mjs";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "1000" },
    seed: { type: "string", default: "1" },
    "break-guards": { type: "boolean" },
  },
});
const [runs, seed] = [Number(values.runs), Number(values.seed)];
// Inside the project, to find its packages, and two folders down, as the modules are that look for assets/.
const folder = `node_modules/.property-${process.pid}`;
let bundles = 0;

async function load(guard) {
  const outfile = `${folder}/${bundles++}.mjs`;
  const remove = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      if (!guard || path !== resolve("src", guard.file)) return undefined;
      const source = readFileSync(path, "utf8");
      if (!source.includes(guard.from)) throw new Error(`${guard.file} no longer holds: ${guard.from}`);
      return { contents: source.replace(guard.from, guard.to), loader: "ts" };
    });
  const options = { bundle: true, format: "esm", platform: "node", packages: "external", target: "node20" };
  await build({
    ...options,
    entryPoints: ["test/property/check.ts"],
    outfile,
    plugins: [{ name: "guard", setup: remove }],
  });
  return (await import(pathToFileURL(outfile).href)).check;
}

// The planned errors are many, and nobody reads their stacks.
Error.stackTraceLimit = 1;
mkdirSync(folder);
process.on("exit", () => rmSync(folder, { recursive: true }));
if (values["break-guards"]) {
  for (const guard of GUARDS) {
    const check = await load(guard);
    const { tally, failures } = await check({ runs, seed, faults: guard.faults, only: guard.rule });
    const [failure] = failures;
    const verdict = failure ? `call ${tally.calls} fails: ${failure.split("\n")[0]}` : "NOT CAUGHT";
    console.log(`Without "${guard.name}", ${verdict}`);
    if (!failure) process.exitCode = 1;
  }
} else {
  const check = await load();
  for (const faults of [false, true]) {
    const { tally, failures } = await check({ runs: Math.ceil(runs / 2), seed, faults, maxFailures: 10 });
    console.log(faults ? "With failing services:" : "With working services:", JSON.stringify(tally));
    for (const failure of failures) console.log(`FAILED: ${failure}`);
    if (failures.length > 0) process.exitCode = 1;
  }
}
