import { reply } from "holdline";
import { twilioCaller } from "holdline/testing";
import { bot, simpleTool, standIns, start, tone, toneSecs, until } from "./helpers.js";

const sent = (caller, event) => caller.events.filter((message) => message.event === event);

test("a call is greeted, heard and answered in mu-law, with a mark after each sentence", async () => {
  const services = standIns({ script: ["Which order is it?"], speechSecs: 0.5 });
  const ends = [];
  const server = await start(bot({ ...services, greeting: "Hello.", onCallEnd: (end) => ends.push(end) }));
  const caller = await twilioCaller(server.url, { query: "?tenant=acme" });
  await until(() => sent(caller, "mark").length);
  const greeting = Int16Array.from(caller.played().flatMap(({ samples }) => [...samples]));
  expect(toneSecs(greeting, 8000)).toBeCloseTo(0.5, 1);

  await caller.speak(new Int16Array(8000));
  await caller.speak(tone(0.6, 8000));
  await until(() => sent(caller, "mark").length === 2);
  await caller.speak(new Int16Array(8000));
  await caller.hangUp();
  await until(() => ends.length);

  const [clip] = services.stt.clips;
  expect(toneSecs(clip.samples, clip.sampleRate)).toBeCloseTo(0.6, 1);
  expect(ends[0]).toMatchObject({
    reason: "hang-up",
    call: { id: caller.callSid, from: "+15550100", to: "+15550199", params: { tenant: "acme" } },
  });
  expect(ends[0].transcript.map(({ text }) => text)).toEqual(["Hello.", "Where is my order?", "Which order is it?"]);
  for (const message of caller.events) {
    expect(message).toMatchObject({
      event: expect.stringMatching(/^(media|mark|clear)$/),
      streamSid: expect.stringMatching(/^MZ/),
    });
  }
  expect(server.errors).toEqual([]);
});

test("a barge-in clears Twilio's buffer", async () => {
  const services = standIns({
    script: ["A very long answer that goes on.", "Fine."],
    hears: "No, stop that.",
  });
  services.tts = {
    ...services.tts,
    synthesize: (text) => standIns({ speechSecs: /long/.test(text) ? 12 : 0.1 }).tts.synthesize(text),
  };
  const caller = await twilioCaller((await start(bot(services))).url);
  caller.press("1#");
  await until(() => sent(caller, "media").length);
  await caller.speak(tone(0.8, 8000));
  await until(() => services.llm.requests.length === 2);
  expect(sent(caller, "clear").length).toBeGreaterThan(0);
  expect(JSON.stringify(services.llm.requests[1].messages)).not.toContain("goes on");
});

test("keys are a turn, unless a tool is collecting them", async () => {
  const pins = [];
  const run = async (_args, { call }) => {
    pins.push(await call.collectDigits({ prompt: "Key your PIN." }));
    return reply("Thanks.");
  };
  const services = standIns({ script: [{ calls: [{ name: "pin" }] }] });
  const server = await start(bot({ ...services, tools: [simpleTool("pin", { run })] }));
  const caller = await twilioCaller(server.url);
  caller.press("42");
  await until(() => sent(caller, "mark").length);
  caller.press("9*081#");
  await until(() => pins.length);

  expect(pins).toEqual(["9*081"]);
  expect(services.llm.requests).toHaveLength(1);
  expect(JSON.stringify(services.llm.requests[0].messages.at(-1))).toMatch(/4 ?2/);
  expect(JSON.stringify(server.logs)).not.toContain("9*081");
});

test("a client-side tool is not offered on a phone", async () => {
  const services = standIns();
  const tools = [simpleTool("cart", { client: true }), simpleTool("hours", { run: () => "nine" })];
  const caller = await twilioCaller((await start(bot({ ...services, tools }))).url);
  caller.press("1");
  const request = await until(() => services.llm.requests[0]);
  expect(request.tools.map(({ name }) => name)).toEqual(["hours"]);
});
