import fc from "fast-check";
import { splitSentences, toSpoken } from "../../src/speech/index.js";
import { streamed } from "./rules.js";

const PIECES = [
  ...`{ } [ ] ( ) < > " ' \` \`\`\` * ** _ # - | \\ & &amp; : , . ... ? ! / + % $ £ = ~ @ 😀 é ½ ² 。 0 1 4 12 30 007 1994 12345 3:15
  1.25 2027-03-04 555-0123 am PM p.m. Dr. St. No. March Mon th st kg million code I a The word Lee slot_42 a.b@example.com
  https://example.com/a <think> </think> <b> </b> <tool_call> </tool_call> <|end|> {"a":1} go(x=1) Thought:`.split(
    /\s+/,
  ),
  ...Array<string>(30).fill(" "),
  "\n",
  "\n\n",
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 60, size: "max" }).map((pieces) => pieces.join(""));
const anyText = fc.oneof({ arbitrary: text, weight: 5 }, { arbitrary: fc.string({ unit: "binary" }), weight: 1 });
const runs = { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) };

test("the parts do not depend on where the chunks are cut", () => {
  fc.assert(
    fc.property(anyText, fc.array(fc.nat(300), { maxLength: 30 }), (whole, offsets) => {
      const cuts = [0, ...offsets.sort((a, b) => a - b)];
      const chunks = cuts.map((cut, index) => whole.slice(cut, cuts[index + 1]));
      const expected = streamed([whole], ["slot_42"]);
      expect(streamed(chunks, ["slot_42"])).toEqual(expected);
      expect(streamed(whole.split(""), ["slot_42"])).toEqual(expected);
    }),
    runs,
  );
});

test("every part has words, and no digit or markup", () => {
  fc.assert(
    fc.property(anyText, (whole) =>
      streamed([whole]).every(({ spoken }) => /\p{L}/u.test(spoken) && !/[\d\p{S}{}[\]*_#\\]/u.test(spoken)),
    ),
    runs,
  );
});

test("plain prose loses no word, and comes in parts of at most 100 characters", () => {
  const word = fc.constantFrom("the", "appointment", "is,", "Tuesday", "open.", "really?", "and", "Lee", "so;", "with");
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 80, size: "max" }), (words) => {
      const parts = streamed([words.join(" ")]);
      expect(parts.map((part) => part.written).join(" ")).toBe(words.join(" "));
      expect(Math.max(...parts.map((part) => part.spoken.length))).toBeLessThanOrEqual(100);
    }),
    { ...runs, numRuns: runs.numRuns / 5 },
  );
});

test("toSpoken is idempotent", () => {
  fc.assert(
    fc.property(anyText, (whole) => {
      expect(toSpoken(toSpoken(whole))).toBe(toSpoken(whole));
    }),
    runs,
  );
});

test("splitSentences loses nothing", () => {
  fc.assert(
    fc.property(anyText, (whole) => splitSentences(whole).join("").replace(/\s/g, "") === whole.replace(/\s/g, "")),
    runs,
  );
});
