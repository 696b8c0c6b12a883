// How long the event loop is held by turning one huge text into speech, beside a baseline build if one is given.
// Build first. Usage: node bench/speech.mjs [BASELINE_DIST]
import { cpus } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const TEXTS = [
  ["prose", "The clinic opens at 9 on Monday, and a visit costs $50. ", 19_000],
  ["digits", "1 ", 19_000],
  ["titles", "Dr. ", 19_000],
  ["unclosed tags", "<a_b>", 19_000],
  ["no spaces", "1、", 19_000],
  ["prose", "The clinic opens at 9 on Monday, and a visit costs $50. ", 500_000],
];

async function load(dist) {
  const { speechParts } = await import(new URL("speech/speech-stream.js", dist));
  const { english } = await import(new URL("speech/english/index.js", dist));
  return (text) => {
    const start = process.cpuUsage();
    speechParts(text, english);
    const { user, system } = process.cpuUsage(start);
    return Math.round((user + system) / 1000);
  };
}

const builds = { "this build": await load(new URL("../dist/", import.meta.url)) };
if (process.argv[2]) builds.baseline = await load(pathToFileURL(`${resolve(process.argv[2])}/`));
for (const cpuMs of Object.values(builds)) for (const [, unit] of TEXTS) cpuMs(unit.repeat(2000 / unit.length));

console.log(`CPU milliseconds, on ${cpus()[0].model}`);
console.table(
  TEXTS.map(([name, unit, chars]) => {
    const text = unit.repeat(chars / unit.length);
    return { name, chars, ...Object.fromEntries(Object.entries(builds).map(([build, cpuMs]) => [build, cpuMs(text)])) };
  }),
);
