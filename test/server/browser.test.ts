import {
  endCallTool,
  FrameProcessor,
  InputTransportMessageFrame,
  OutputTransportMessageUrgentFrame,
  reply,
} from "holdline";
import { z } from "zod";
import { systemClock } from "../../src/core/clock.js";
import { SpeechPartFrame } from "../../src/pipeline/frames/index.js";
import { transcriptEvents } from "../../src/transport/browser/transcript-events.js";
import { bot, simpleTool, standIns, start, textClient, tone, toneSecs, until } from "./helpers.js";
import { pipecatClient } from "./pipecat-client.js";

const completed = (page) => page.of("botOutput").filter((output) => output.spoken_status === "completed");

describe("the stock Pipecat client", () => {
  test("connects through /start, hears the greeting at 24 kHz, and hangs up", async () => {
    const server = await start(bot({ ...standIns({ speechSecs: 0.5 }), greeting: "Hello there." }));
    const page = pipecatClient(server.url);
    expect(await page.connect({ tenant: "acme" })).toMatchObject({ version: "2.1.0" });
    await until(() => page.of("botStoppedSpeaking").length);

    expect(toneSecs(page.heard(), 24_000)).toBeCloseTo(0.5, 1);
    expect(completed(page).map(({ text }) => text)).toEqual(["Hello there."]);
    expect(server.calls[0].params).toEqual({ tenant: "acme" });

    await page.client.disconnect();
    await until(() => server.ends.length);
    expect([server.ends, server.errors]).toEqual([["hang-up"], []]);
  });

  test.each([8000, 16_000, 44_100])("is heard from a %i Hz microphone, and answered", async (sampleRate) => {
    const services = standIns({ script: ["Which order is it?"] });
    const page = pipecatClient((await start(bot(services))).url, { sampleRate });
    await page.connect();
    page.speak(tone(0.6, sampleRate));
    page.speak(new Int16Array(sampleRate * 2));
    await until(() => completed(page).length);

    const [clip] = services.stt.clips;
    expect(clip.sampleRate).toBe(16_000);
    expect(toneSecs(clip.samples, 16_000)).toBeCloseTo(0.6, 1);
    expect(page.of("userTranscript")).toMatchObject([{ text: "Where is my order?", final: true }]);
    expect(completed(page)[0].text).toBe("Which order is it?");
    expect(page.heard().length).toBeGreaterThan(0);
  });

  test("is sent a keypad turn as a transcript, but no key that collectDigits takes", async () => {
    const pin = simpleTool("pin", {
      async run(_args, { call }) {
        const keys = await call.collectDigits({ prompt: "Your PIN, please.", maxDigits: 4 });
        return reply(keys === "4821" ? "Thank you." : "Wrong.");
      },
    });
    const page = pipecatClient(
      (await start(bot({ ...standIns({ script: [{ calls: [{ name: "pin" }] }] }), tools: [pin] }))).url,
    );
    await page.connect();
    page.client.sendDTMF("1#");
    await until(() => completed(page).some(({ text }) => text.includes("PIN")));
    page.client.sendDTMF("48219#");
    await until(() => completed(page).some(({ text }) => text === "Thank you."));
    expect(page.of("userTranscript").map(({ text }) => text)).toEqual(["DTMF: 1"]);
  });

  test("types with and without audio, and presses keys", async () => {
    const services = standIns({ script: ["Quietly.", "Aloud.", "Keyed."] });
    const page = pipecatClient((await start(bot(services))).url);
    await page.connect();
    await page.client.sendText("I am on a train.", { run_immediately: false });
    await page.client.sendText("One", { audio_response: false });
    await until(() => page.of("botLlmStopped").length);
    expect(page.heard()).toHaveLength(0);

    await page.client.sendText("Two");
    await until(() => page.of("botStoppedSpeaking").length);
    expect(toneSecs(page.heard(), 24_000)).toBeCloseTo(0.1, 1);
    page.client.sendDTMF("7");
    await until(() => page.of("botLlmText").length === 3);

    expect(page.of("botLlmText").map(({ text }) => text.trim())).toEqual(["Quietly.", "Aloud.", "Keyed."]);
    const said = services.llm.requests[2].messages
      .filter(({ role }) => role === "user")
      .map(({ content }: any) => content);
    expect(said.join("|")).toMatch(/train.*One.*Two.*7/s);
  });

  test("sees each tool call, but nothing private", async () => {
    const tools = [
      simpleTool("hours", {
        parameters: z.object({ day: z.string() }),
        shareResult: true,
        run: () => reply("Nine to five."),
      }),
      simpleTool("find", {
        parameters: z.object({ born: z.string(), site: z.string() }),
        pii: ["born"],
        run: () => reply("Found you.", { silent: { record: "R-77812" } }),
      }),
    ];
    const calls = [
      { name: "hours", arguments: { day: "Monday" } },
      { name: "find", arguments: { born: "1985-03-04", site: "north" } },
    ];
    const server = await start(bot({ ...standIns({ script: [{ calls }] }), tools }));
    const page = pipecatClient(server.url);
    await page.connect();
    await page.client.sendText("Find me.");
    await until(() => completed(page).length === 2);

    expect(page.of("llmFunctionCallStarted")).toEqual([{ function_name: "hours" }, { function_name: "find" }]);
    const [hours, find] = page.of("llmFunctionCallInProgress");
    expect([hours.arguments, find.arguments]).toEqual([{}, {}]);
    expect(page.of("llmFunctionCallStopped")).toMatchObject([
      { tool_call_id: hours.tool_call_id, cancelled: false, result: { say: "Nine to five." } },
      { tool_call_id: find.tool_call_id, cancelled: false },
    ]);
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    expect(JSON.stringify([page.events, server.logs, metrics])).not.toMatch(/1985-03-04|R-77812/);
  });

  test("runs a client-side tool once, and the model gets its result", async () => {
    const services = standIns({ script: [{ calls: [{ name: "cart", arguments: { shop: "a" } }] }, "Two items."] });
    const tools = [simpleTool("cart", { client: true, parameters: z.object({ shop: z.string() }) })];
    const page = pipecatClient((await start(bot({ ...services, tools }))).url);
    const runs = [];
    page.client.registerFunctionCallHandler("cart", async (call) => (runs.push(call.arguments), { items: 2 }));
    await page.connect();
    await page.client.sendText("What is in my cart?");
    await until(() => completed(page).length);

    expect(runs).toEqual([{ shop: "a" }]);
    expect(JSON.stringify(services.llm.requests[1].messages.at(-1))).toMatch(/items\\?":2/);
  });

  test("has a request of its own answered by the bot's processor", async () => {
    class Balance extends FrameProcessor {
      override processFrame(frame, direction) {
        if (!(frame instanceof InputTransportMessageFrame)) return this.pushFrame(frame, direction);
        const { id, data } = frame.message as any;
        this.pushFrame(
          new OutputTransportMessageUrgentFrame({ type: "server-response", id, data: { t: data.t, d: 12 } }),
        );
      }
    }
    const page = pipecatClient((await start(bot({ processors: (standard) => [new Balance(), ...standard] }))).url);
    await page.connect();
    expect(await page.client.sendClientRequest("balance", {})).toBe(12);
  });

  test("ends the call with disconnectBot()", async () => {
    const server = await start(bot());
    const page = pipecatClient(server.url);
    await page.connect();
    page.client.disconnectBot();
    await until(() => server.ends.length);
    expect(server.ends).toEqual(["hang-up"]);
  });

  test("hears the farewell when the bot ends the call, and is disconnected", async () => {
    const server = await start(
      bot({ ...standIns({ script: [{ calls: [{ name: "end_call" }] }] }), tools: [endCallTool()] }),
    );
    const page = pipecatClient(server.url);
    await page.connect();
    await page.client.sendText("That is all.");
    await until(() => page.of("disconnected").length && server.ends.length);
    expect([completed(page).map(({ text }) => text), server.ends]).toEqual([["Goodbye."], ["ended"]]);
  });

  test("shows why /start refused it", async () => {
    const page = pipecatClient((await start(bot())).url);
    await expect(page.connect({ notes: "x".repeat(5000) })).rejects.toThrow("over 4096 bytes");
  });
});

test("bot-output has one sentence under way at a time, though the next one's audio is sent ahead", async () => {
  const sent = [];
  const observe = transcriptEvents((type, data: any) => {
    if (type === "bot-output") sent.push([data.segment_id, data.spoken_status, data.spoken_progress.accumulated_text]);
  }, systemClock);
  const text = "At nine or ten.";
  const report = (segmentId, heard?) =>
    observe(new SpeechPartFrame({ contextId: "a", segmentId, kind: "speech", text, spoken: text, heard }));
  report(1);
  report(2);
  report(1, text);
  report(3);
  report(4);
  report(2, "At nine or");
  report(3, "");
  await until(() => sent.length >= 5);
  expect(sent).toEqual([
    [1, "new", ""],
    [1, "completed", text],
    [2, "new", ""],
    [2, "completed", "At nine or"],
    [4, "new", ""],
  ]);
});

describe("a client that sends JSON text", () => {
  test("is answered in text, fixed lines too, with no binary message", async () => {
    const tools = [simpleTool("hours", { run: () => reply("Nine to five.") })];
    const services = standIns({ script: ["Hello.", { calls: [{ name: "hours" }] }] });
    const client = await textClient((await start(bot({ ...services, tools }))).url);
    expect(await client.ask("Hi.")).toBe("Hello.");
    await until(() => client.of("bot-stopped-speaking").length);
    expect(await client.ask("When are you open?")).toBe("Nine to five.");
    await until(() => client.of("bot-stopped-speaking").length === 2);

    expect(client.received.every((message) => message.label === "rtvi-ai")).toBe(true);
    const order = client.received.flatMap(({ type }) => /^bot-llm-(.*)/.exec(type)?.[1] ?? []);
    expect(order.join(" ")).toMatch(/^(started (text )*stopped ?)+$/);
  });

  test("hears of an interruption before the cancellation that it causes", async () => {
    const tools = [simpleTool("slow", { run: () => new Promise(() => {}) })];
    const services = standIns({ script: [{ calls: [{ name: "slow" }] }, "At nine."] });
    const client = await textClient((await start(bot({ ...services, tools }))).url, { query: "&skip_tts=true" });
    client.send("send-text", { content: "Where is order a1?" });
    await until(() => client.of("llm-function-call-in-progress").length);
    const from = client.received.length;
    expect(await client.ask("Forget it, when do you open?")).toBe("At nine.");

    expect(client.received.slice(from).filter(({ type }) => /interrupted|call-stopped/.test(type))).toMatchObject([
      { type: "bot-interrupted" },
      { data: { function_name: "slow", cancelled: true } },
    ]);
  });
});
