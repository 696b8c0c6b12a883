import { existsSync, readFileSync } from "node:fs";
import { classifyConsent, splitSentences, toSpoken } from "../../src/speech/index.js";
import { bare } from "./rules.js";

const FOLDER = new URL("../../../shared/data/", import.meta.url);
const isPresent = existsSync(FOLDER);
const figures: string[] = [];

function read(name: string) {
  return readFileSync(new URL(`${name}.jsonl`, FOLDER), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function share<Row>(name: string, rows: Row[], passes: (row: Row) => boolean): number {
  const count = rows.filter(passes).length;
  figures.push(`${name}: ${count} of ${rows.length} (${((100 * count) / rows.length).toFixed(1)}%)`);
  return count / rows.length;
}

if (!isPresent) process.stderr.write("Skipped the speech scores: ../shared/data is absent.\n");

afterAll(() => {
  if (process.env.SHOW_FIGURES) process.stderr.write(`${figures.join("\n")}\n`);
});

(isPresent ? describe : describe.skip)("on public data", () => {
  test("splitSentences passes at least 44 golden rules", () => {
    const passes = ({ text, sentences }) => splitSentences(text).join("\n") === sentences.join("\n");
    expect(share("sentences", read("sentences"), passes)).toBeGreaterThanOrEqual(44 / 48);
  });

  test("toSpoken leaves no digit or currency sign, and matches at least 85%", () => {
    const words = (text: string) =>
      text
        .toLowerCase()
        .match(/[a-z]+/g)
        ?.filter((word) => word !== "and")
        .join(" ");
    const rows = read("spoken-form");
    expect(rows.map((row) => toSpoken(row.written)).filter((spoken) => /[\d\p{Sc}]/u.test(spoken))).toEqual([]);
    const matches = ({ written, spoken }) => words(toSpoken(written)) === words(spoken);
    expect(share("spoken form", rows, matches)).toBeGreaterThanOrEqual(0.85);
  });

  test.each([
    ["as typed", (text: string) => text],
    ["bare", bare],
  ])("classifyConsent, %s", (style, restyle) => {
    const sgd = read("confirmations-sgd");
    const clinc = read("confirmations-clinc");
    const notYes = [...sgd, ...clinc].filter((row) => !row.label.startsWith("yes"));
    const labelled = (label: string) => sgd.filter((row) => row.label === label);
    const approved = (name: string, rows: typeof sgd) =>
      share(`${name}, ${style}`, rows, ({ text }) => classifyConsent(restyle(text)) === "yes");
    expect(approved("not a yes", notYes)).toBe(0);
    expect(approved("SGD yes", labelled("yes"))).toBeGreaterThanOrEqual(0.9635);
    const [yeses, noes] = ["yes", "no"].map((label) => clinc.filter((row) => row.label === label));
    expect(approved("CLINC yes", yeses)).toBeGreaterThanOrEqual(0.95);
    const refuses = ({ text }) => classifyConsent(restyle(text)) === "no";
    expect(share(`CLINC no, ${style}`, noes, refuses)).toBeGreaterThanOrEqual(0.98);
    // A few lines with this label ask nothing, such as "Yes, that sounds great".
    expect(approved("SGD yes and question", labelled("yes-and-question"))).toBeLessThanOrEqual(0.004);
  });
});
