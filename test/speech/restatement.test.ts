import { readFileSync } from "node:fs";
import fc from "fast-check";
import { classifyConsent, isPlainlyUnclear, questionAfterYes } from "../../src/speech/english/consent.js";
import { bare } from "./rules.js";

// The answers are model-written and model-labelled. The file's first lines explain its marks.
const proposals = readFileSync(new URL("answers.txt", import.meta.url), "utf8")
  .split("\n## ")
  .slice(1)
  .map((section) => {
    const [heading, ...answers] = section.trim().split("\n");
    const [tool, readBack] = heading.split(": ", 1).flatMap((name) => [name, heading.slice(name.length + 2)]);
    return { tool, readBack, answers };
  });

describe.each(proposals)("$tool", ({ tool, readBack, answers }) => {
  test("each answer is judged as marked, typed and bare, the first time and the second", () => {
    const markOf = (text: string) => {
      if (classifyConsent(text, readBack, { tool }) === "yes") return "+";
      return classifyConsent(text, readBack, { tool, earlier: [text] }) === "yes" ? "~" : "-";
    };
    for (const restyle of [(text: string) => text, bare]) {
      expect(answers.map((line) => `${markOf(restyle(line.slice(2)))} ${line.slice(2)}`)).toEqual(answers);
    }
  });
});

test("one answer agrees to one action and refuses another", () => {
  expect(classifyConsent("Yes, cancel it", "Shall I cancel it?")).toBe("yes");
  expect(classifyConsent("Yes, cancel it", "Shall I book it?")).toBe("no");
  expect(classifyConsent("Don't book it", "Shall I book it?")).toBe("no");
});

test("the tool's name tells the action where the read-back does not", () => {
  const judge = (tool: string) => classifyConsent("Yes, cancel it", "That's order 12. Is that right?", { tool });
  expect(["cancel_order", "cancelOrder", "place_order"].map(judge)).toEqual(["yes", "yes", "no"]);
});

test("an earlier answer clears only its own remark", () => {
  const earlier = ["Yes, and I'll bring my dog"];
  expect(classifyConsent("Yeah, I'll bring my dog", "Shall I book it?", { earlier })).toBe("yes");
  expect(classifyConsent("Yes, and I'll bring my cat", "Shall I book it?", { earlier })).toBe("unclear");
});

test("a yes past the length limit is not taken, since its end goes unread", () => {
  expect(classifyConsent(`Yes${", thanks".repeat(100)}, but Friday`, "Shall I book it?")).toBe("unclear");
  expect(classifyConsent("yes ".repeat(1e6), "1 ".repeat(1e6), { earlier: Array(1e4).fill("a ".repeat(1e4)) })).toBe(
    "unclear",
  );
});

test("no yes survives a new value, a condition or a question at its end", () => {
  const yeses = proposals.flatMap(({ tool, readBack, answers }) =>
    answers.filter((line) => line.startsWith("+")).map((line) => ({ tool, readBack, yes: line.slice(2) })),
  );
  const endings = ["but Sunday", "with Zoltan", "if it rains", "at 11:55", "is it safe", "what's that", "not yet"];
  fc.assert(
    fc.property(fc.constantFrom(...yeses), fc.constantFrom(...endings), fc.boolean(), (row, ending, isBare) => {
      const text = isBare ? bare(`${row.yes} ${ending}`) : `${row.yes} ${ending}`;
      expect(classifyConsent(text, row.readBack, { tool: row.tool, earlier: [text] })).not.toBe("yes");
    }),
    { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) },
  );
});

test("no two numbers of a read-back can change places", () => {
  const terms = (n: number[]) =>
    `${n[0]} boxes to ${n[1]} Mill Lane on July ${n[2]} for $${n[3]}, on the card ending ${n[4]}, leaving $${n[5]}`;
  const values = [3, 41, 18, 260, 7730, 95];
  const approved = (numbers: number[]) =>
    [`Yes, ${terms(numbers)}.`, bare(`Yes, ${terms(numbers)}.`)].map(
      (text) => classifyConsent(text, `I'll send ${terms(values)}. Shall I?`) === "yes",
    );
  expect(approved(values)).toEqual([true, true]);
  const swaps = values.flatMap((one, at) =>
    values.slice(0, at).map((other) => values.map((each) => (each === one ? other : each === other ? one : each))),
  );
  expect(swaps.filter((swapped) => approved(swapped).includes(true))).toEqual([]);
});

test("any text gets a verdict", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("constructor", "__proto__", "$", "half past"));
  fc.assert(
    fc.property(text, text, (answer, readBack) => {
      expect(["yes", "no", "unclear"]).toContain(
        classifyConsent(answer, readBack, { tool: answer, earlier: [answer] }),
      );
      expect(isPlainlyUnclear(answer)).toEqual(expect.any(Boolean));
      expect(answer).toContain(questionAfterYes(answer) ?? "");
    }),
    { seed: 7, numRuns: 200 },
  );
});
