import { expect, test } from "@jest/globals";
import { replay } from "holdline/testing";
import { record } from "../replay/helpers.js";
import { ask, clock, contents, dial, lastRequest, speech } from "../scenarios/helpers.js";

const ANSWER = "We open at nine.";
const REASONING = "Hours are wanted. Keep it short. Nine is right, and nothing else matters here. ";

/** A model that sends a word every `ms`. */
const streaming = (replies, ms) => ({
  name: "streaming",
  async *stream(_request, { signal }) {
    for (const text of replies.shift().split(/(?<= )/)) {
      await clock.sleep(ms, signal);
      yield { type: "text", text };
    }
  },
});

test.each([
  ["in one chunk", [`${REASONING}</think>${ANSWER}`]],
  ["word by word", [...REASONING.split(/(?<= )/), "</th", "ink>\n\n", ANSWER]],
  ["after a block that did open", ["<think>Hm.</think>", REASONING, "[/THINK]", ANSWER]],
])("reasoning with only a closing tag, %s, is neither heard nor kept", async (_how, text) => {
  const { call, bot, recording } = await record({}, [{ text }, "Bye."], async (call) => {
    expect(await ask(call, "when do you open")).toBe(ANSWER);
    await ask(call, "thanks");
  });
  expect(contents(lastRequest(call), "assistant")).toEqual([ANSWER]);
  expect([call.requests.length, call.errors]).toEqual([2, []]);
  expect((await replay(recording, bot)).diff).toBeUndefined();
});

test("slow reasoning is cut off at its tag, and that model's next is not heard at all", async () => {
  const reply = `${REASONING}</think> ${ANSWER}`;
  const llm = streaming([reply, reply, "Yes. We do, all day long and late into the evening too.", ANSWER], 100);
  const first = await dial({}, llm);
  expect(await ask(first, "when do you open")).toMatch(/^Hours (?!.*Nine is right).*We open at nine\.$/);
  const { bot, recording } = await record({}, llm, async (call) => {
    expect(await ask(call, "when do you open")).toBe(ANSWER);
    // With no tag after all, what was held is the answer.
    expect(await ask(call, "are you open")).toMatch(/^Yes\. We do/);
  });
  expect((await replay(recording, bot)).diff).toBeUndefined();
});

test("a reply that opens like reasoning waits for the tag", async () => {
  const call = await dial({}, streaming([`Okay, the user is asking for hours. ${REASONING}</think> ${ANSWER}`], 100));
  await ask(call, "when do you open");
  expect(speech(call)).toEqual([ANSWER]);
});
