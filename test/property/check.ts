import fc from "fast-check";
import { plans } from "./plan.js";
import { play } from "./play.js";
import { talkRules } from "./talk-rules.js";
import { writeRules } from "./write-rules.js";

export function timeline({ said, sounds, writes, requests }) {
  return [
    ...said.map(({ startMs, endMs, kind, text }) => [startMs, `-${endMs} caller (${kind}) ${text}`]),
    ...sounds.map(({ startMs, endMs, text }) => [startMs, `-${Math.round(endMs)} bot ${text || "(sound)"}`]),
    ...writes.map(({ atMs, item, kind, commitMs }) => [atMs, ` WRITE ${item}, ${kind}, commits at ${commitMs}`]),
    ...requests.map(({ atMs }) => [atMs, " model request"]),
  ]
    .sort((a, b) => a[0] - b[0])
    .map(([atMs, line]) => `${Math.round(atMs)}${line}`)
    .join("\n");
}

/** Plays random calls until a rule is broken. The tally shows that the calls reach what the rules are about. */
export async function check({ runs, seed, faults, shrink = true, only = "" }) {
  const tally = { calls: 0, writes: 0, lateWrites: 0, bargeIns: 0, modelRequests: 0 };
  const property = fc.asyncProperty(plans(faults), async (plan) => {
    const seen = await play(plan);
    tally.calls++;
    tally.writes += seen.writes.length;
    tally.lateWrites += seen.writes.filter(
      ({ atMs, commitMs }) => commitMs - atMs > 5000 && commitMs < Infinity,
    ).length;
    tally.bargeIns += seen.clearsMs.length;
    tally.modelRequests += seen.requests.length;
    for (const [rule, findBreach] of Object.entries({ ...writeRules, ...talkRules })) {
      const breach = rule.startsWith(only) && findBreach(seen);
      if (breach) throw new Error(`${rule}\n${JSON.stringify(breach)}\n${JSON.stringify(plan)}\n${timeline(seen)}`);
    }
  });
  const { errorInstance } = await fc.check(property, { numRuns: runs, seed, endOnFailure: !shrink, unbiased: true });
  return { tally, failure: (errorInstance as Error | null)?.message };
}
