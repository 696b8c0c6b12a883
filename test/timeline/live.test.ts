import { expect, jest, test } from "@jest/globals";
import { reply } from "../../src/index.js";
import { InputTransportMessageFrame } from "../../src/pipeline/frames/index.js";
import { TestLine } from "../../src/testing/test-line.js";
import { ofType } from "../../src/telemetry/timeline/items.js";
import { BOOK, FIND, finish, recordedCall } from "./calls.js";

/** A browser call whose client sends `first` before it is ready. */
async function liveCall(first, llm, options = {}) {
  const updates = [];
  const listen = jest.spyOn(TestLine.prototype, "listen").mockImplementation(function (onFrame) {
    listen.mockRestore();
    this.message = ({ data }) => updates.push(JSON.parse(JSON.stringify(data)));
    this.listen(onFrame);
    onFrame(new InputTransportMessageFrame(first));
  });
  const call = await recordedCall(llm, { transport: "browser", record: false, ...options });
  const items = () => [...new Map(updates.flatMap((each) => each.items).map((item) => [item.id, item])).values()];
  return { call, updates, items };
}

const ASK = { type: "client-message", data: { t: "timeline" } };

test.each([
  { type: "client-message", data: { t: "other" } },
  { type: "client-message", data: null },
  { type: "timeline" },
])("a client that sends %j gets no timeline", async (message) => {
  const { call, updates } = await liveCall(message, ["Hello."]);
  await call.says("Good morning.");
  expect(await call.listen()).toBe("Hello.");
  expect(updates).toEqual([]);
});

test("the updates add up to the recording's timeline, whether or not the call is recorded", async () => {
  const play = async (record) => {
    const { call, items } = await liveCall(ASK, [FIND, BOOK], { findMs: 3000, bookMs: 400, record });
    for (const line of ["Is Tuesday free?", "Book that one.", "Yes please."])
      await call.says(line).then(() => call.listen());
    return { call, live: items() };
  };
  const withoutIds = (items) =>
    JSON.parse(JSON.stringify(items, (key, value) => (/^(callId|utterance)$/.test(key) ? undefined : value)));
  const recorded = await play(true);
  const wanted = withoutIds((await finish(recorded.call)).items.slice(0, -1));
  expect(new Set(wanted.map(({ type }) => type)).size).toBe(9);
  expect(withoutIds(recorded.live)).toEqual(wanted);
  expect(withoutIds((await play(false)).live)).toEqual(wanted);
});

test("private arguments, results, errors and collected keys stay on the server", async () => {
  const calls = (name) => ({ calls: [{ name, arguments: { note: "SECRET-NAME" } }] });
  const find = {
    pii: ["note"],
    async run(_, { call }) {
      await call.collectDigits({ maxDigits: 2 });
      throw new Error("SECRET-ERROR");
    },
  };
  const book = { pii: ["note"], unspoken: ["note"], run: () => reply("Done.", { silent: { ref: "SECRET-RESULT" } }) };
  const llm = [calls("find"), calls("fnid"), { fails: "error" }, calls("book")];
  const { call, updates, items } = await liveCall(ASK, llm, { find, book });
  await call.types("Check my PIN.");
  await call.presses("AB#");
  await call.listen();
  for (const line of ["Book it for me.", "Yes please."]) await call.says(line).then(() => call.listen());
  expect(JSON.stringify(updates)).not.toMatch(/SECRET|scripted model/i);
  expect(ofType(items(), "tool").map(({ status }) => status)).toEqual(["failed", "invalid", "awaiting_consent", "ok"]);
  expect(ofType(items(), "mark")).toMatchObject([{ what: "error", text: "The model" }]);
  const keys = updates.flatMap((each) => each.items).filter(({ via }) => via === "keypad");
  expect(keys.map(({ text }) => text)).toEqual(["", "", ""]);
});
