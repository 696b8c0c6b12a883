import { expect, test } from "@jest/globals";
import { reply } from "holdline";
import { z } from "zod";
import { phrases } from "../../src/speech/english/phrases.js";
import { booking, dial, read, readBackOf } from "./harness.js";

const CLAIM = "I have booked your table.";
const BOOK = ["book", { day: "Monday" }];

test.each([true, false])(
  "with filterText %s, a false claim is withheld and the model asked again",
  async (filterText) => {
    const script: any = (last) => (last === "(tools)" ? ["Which day?"] : [`Certainly. ${CLAIM} See you!`]);
    const call = await dial([booking().book], script, { options: { filterText } });
    await call.says("A table please.");
    expect(call.heard().join(" ").replace(/\s+/g, " ")).toBe("Certainly. Which day?");
    expect(call.errors).toEqual([expect.stringContaining("not spoken")]);
    expect(call.model.requests.at(-1)!.items.at(-1)).toMatchObject({ role: "system" });
    expect(JSON.stringify(call.session.history.items)).not.toContain("booked");
  },
);

test("a claim that is made twice gets an apology", async () => {
  const call = await dial([booking().book], () => [CLAIM]);
  await call.says("A table please.");
  expect(call.heard().join(" ")).toBe(phrases.modelFailed);
});

test("a claim beside a proposal is withheld, and the same words pass once the write is done", async () => {
  const { book } = booking({ run: () => ({ table: 4 }) });
  const call = await dial([book], (last): any => (last === "(tools)" ? [CLAIM] : [CLAIM, BOOK]));
  await call.says("Monday please.");
  expect(call.heard()).toEqual([readBackOf("Monday")]);
  await call.says("Yes.");
  expect(call.heard().at(-1)).toBe(CLAIM);
});

test("a promise with no tool call gets a second request, whose call runs", async () => {
  const look = read("look", () => reply("Monday is free."));
  const call = await dial([look], (last): any => (last === "(tools)" ? [["look"]] : ["Let me check that for you."]));
  await call.says("What is free?");
  expect(call.heard().map((text) => text.trim())).toEqual(["Let me check that for you.", "Monday is free."]);
});

test("a numeric silent id is not spoken, and the tool gets it", async () => {
  const look = read("look", () => reply("Found.", { silent: { slot_id: 48213 }, runLlm: true }));
  const got: unknown[] = [];
  const parameters = z.object({ slot_id: z.number() });
  const hold = read("hold", ({ slot_id }) => (got.push(slot_id), reply("Held.")), { parameters, issued: ["slot_id"] });
  const call = await dial([look, hold], (last, outputs): any => {
    const slot_id = outputs[0]?.silent.slot_id;
    return last === "(tools)" ? [`It is slot ${slot_id} today.`] : slot_id ? [["hold", { slot_id }]] : [["look"]];
  });
  for (const words of ["What is free?", "Hold it."]) await call.says(words);
  expect([call.heard(), got]).toEqual([["Found.", "It is slot today.", "Held."], [48213]]);
});
