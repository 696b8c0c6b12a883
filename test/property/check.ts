import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { plans } from "./plan.js";
import { play } from "./play.js";
import { talkRules } from "./talk-rules.js";
import { writeRules } from "./write-rules.js";

function timeline({ said, sounds, writes, requests }) {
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

/**
 * Plays a seed's random calls, starting at number `from`, until `maxFailures` have broken a rule. The tally shows that
 * they reach what the rules are about.
 */
export async function check({ runs, seed, faults, from = 1, only = "", maxFailures = 1 }) {
  const tally = { calls: 0, writes: 0, lateWrites: 0, bargeIns: 0, modelRequests: 0, cards: 0, crashes: 0 };
  const rules = Object.entries({ ...writeRules, ...talkRules }).filter(([rule]) => rule.startsWith(only));
  const failures: string[] = [];
  const property = fc.asyncProperty(plans(faults), async (plan) => {
    await setImmediate();
    const seen = await play(plan);
    tally.calls++;
    tally.writes += seen.writes.length;
    tally.lateWrites += seen.writes.filter(
      ({ atMs, commitMs }) => commitMs - atMs > 5000 && commitMs < Infinity,
    ).length;
    tally.cards += seen.said.some(({ kind }) => kind.startsWith("card"));
    tally.crashes += seen.crashMs < Infinity;
    tally.bargeIns += seen.clearsMs.length;
    tally.modelRequests += seen.requests.length;
    const [rule, findBreach] = rules.find(([, find]) => find(seen)) ?? [];
    if (rule) failures.push([rule, JSON.stringify(findBreach(seen)), JSON.stringify(plan), timeline(seen)].join("\n"));
    return failures.length < maxFailures;
  });
  const options = { numRuns: runs, seed, path: String(from - 1), endOnFailure: true, unbiased: true };
  const { errorInstance } = await fc.check(property, options);
  if (errorInstance && failures.length < maxFailures) throw errorInstance;
  return { tally, failures };
}
