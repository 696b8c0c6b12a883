// The longest quiet that a caller hears between a spoken request and the end of its answer, with a 4 s backend and
// the local models, beside the same call with no fillers. Run `npm run build`, then `node bench/quiet.mjs [CALLS]`.
import { cpus, loadavg } from "node:os";
import { createJiti } from "jiti";

const LIMIT_SECS = 1.6;
const BOTS = { fillers: "bots/clinic/bot.ts", "no fillers": "test/spoken/no-fillers-bot.ts" };

const calls = Number(process.argv[2] ?? 5);
if (!Number.isInteger(calls) || calls < 1) throw new Error("CALLS must be a whole number above 0");
const jiti = createJiti(import.meta.url);
const { startClinic } = await jiti.import("../test/spoken/clinic.ts");
const { askForSlots, TRANSPORTS } = await jiti.import("../test/spoken/slow-tool.ts");

const rows = [];
const loads = [];
try {
  for (const [name, bot] of Object.entries(BOTS)) {
    const clinic = await startClinic({ bot, latencySecs: 4 });
    rows.push(...TRANSPORTS.map((transport) => ({ transport, name, clinic, secs: [] })));
  }
  // In rounds, so that a change of load falls on every row alike.
  for (let round = 0; round < calls; round++) {
    for (const { transport, name, clinic, secs } of rows) {
      const { text, quietsMs } = await askForSlots(transport, clinic.url);
      if (!/would you like/i.test(text)) throw new Error(`${transport}, ${name}: no slots were offered in "${text}"`);
      secs.push(Math.max(...quietsMs) / 1000);
      loads.push(loadavg()[0]);
      const long = quietsMs.filter((ms) => ms > 500).map(Math.round);
      console.error(`${transport}, ${name}: quiet for ${long.join(", ")} ms at load ${loads.at(-1).toFixed(1)}`);
    }
  }
} finally {
  for (const clinic of new Set(rows.map((row) => row.clinic))) await clinic.close();
}

const round = (secs) => Number(secs.toFixed(2));
const table = rows.map(({ transport, name, secs }) => {
  const sorted = secs.toSorted((a, b) => a - b);
  const median = (sorted[(calls - 1) >> 1] + sorted[calls >> 1]) / 2;
  return [`${transport}, ${name}`, { "median s": round(median), "worst s": round(sorted.at(-1)) }];
});
const load = `load ${Math.min(...loads).toFixed(1)} to ${Math.max(...loads).toFixed(1)}`;
console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}, ${load}, ${calls} calls a row`);
console.table(Object.fromEntries(table));

if (rows.some(({ name, secs }) => name === "fillers" && Math.max(...secs) > LIMIT_SECS)) {
  console.error(`A caller heard more than ${LIMIT_SECS} s of quiet.`);
  process.exitCode = 1;
}
