import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { reply } from "holdline";
import { z } from "zod";
import { tempFile } from "../journal/helpers.js";
import { eventually, expectText } from "../page/open-page.js";
import { launchBrowser } from "../support/browser.js";
import { afterTest, bot, NO_FILLERS, simpleTool, standIns, start, tone, until } from "./helpers.js";

const EXAMPLE = /```jsx\n(.*?)```/s.exec(readFileSync(new URL("../../docs/serving.md", import.meta.url), "utf8"))[1];

// The manual's example, on the stock client and transport. Only the microphone and the speaker are stand-ins.
const SCRIPT = `${EXAMPLE}
  import { PipecatClient } from "@pipecat-ai/client-js";
  import { WebSocketTransport } from "@pipecat-ai/websocket-transport";
  import { createRoot } from "react-dom/client";
  const mediaManager = new Proxy(
    { setUserAudioCallback: (callback) => (window.record = callback), tracks: () => ({ local: {} }) },
    { get: (own, name) => own[name] ?? (name.startsWith("getAll") ? async () => [] : () => {}) },
  );
  window.client = new PipecatClient({ transport: new WebSocketTransport({ mediaManager, recorderSampleRate: 16000 }) });
  window.events = [];
  for (const name of ["botStartedSpeaking", "botStoppedSpeaking"]) client.on(name, () => events.push(name));
  createRoot(document.querySelector("main")).render(<App client={client} />);`;

let browser;
let script;
beforeAll(async () => {
  const stdin = { contents: SCRIPT, loader: "jsx" as const, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  script = (await build({ stdin, bundle: true, write: false, jsx: "automatic" })).outputFiles[0].text;
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

const LONG = "We open at nine on every day of the week.";

/** A call from the React page. `LONG` takes 4 s to say, and any other sentence 0.3 s. */
async function call(options, { script: answers = [], hears = "Where is my order?" } = {}) {
  const tts = {
    name: "Tone",
    sampleRate: 24_000,
    async *synthesize(text) {
      yield new Uint8Array(tone(text === LONG ? 4 : Math.max(0.3, Math.ceil(text.length / 7) / 10), 24_000).buffer);
    },
  };
  const server = createServer((_request, response) => response.end("<!doctype html><main></main>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => server.close());
  const source = bot({ ...standIns({ script: answers, hears }), tts, ...options });
  await start(source, { server, port: undefined, page: false, journal: tempFile() });

  const page = await browser.newPage();
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.route(
    (to) => to.origin !== url,
    (route) => (faults.push(route.request().url()), route.abort()),
  );
  afterTest(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  await page.addScriptTag({ content: script });
  await page.waitForSelector("form");
  await page.evaluate(`client.startBotAndConnect({ endpoint: "${url}/start" })`);

  const record = (samples) => page.evaluate(`record(Int16Array.from([${samples.join()}]).buffer)`);
  /** Each message's text, with what is not spoken in brackets. */
  const lines = () =>
    page.$$eval("p", (all) =>
      all.map((p) =>
        p.innerHTML
          .replace(/<i>( ?)(.*?)<\/i>/g, "$1[$2]")
          .replace(/<.*?>/g, "")
          .trim(),
      ),
    );
  return {
    page,
    expectLines: (...expected) => eventually(async () => expect(await lines()).toEqual(expected)),
    heard: (name, count) =>
      until(() => page.evaluate(`events.filter((each) => each === "${name}").length >= ${count}`)),
    speak: async (secs = 0.6) => {
      await record(tone(secs, 16_000));
      await record(new Int16Array(16_000));
    },
    type: async (text) => {
      await page.fill("[name=text]", text);
      await page.press("[name=text]", "Enter");
    },
  };
}

/** A service's or a tool's answer that waits for the test. */
function gate(value) {
  let open;
  const opened = new Promise((resolve) => (open = () => resolve(value)));
  return Object.assign(() => opened, { open });
}

test("shows the greeting, a model's sentences, and spoken, typed and keyed turns, in order", async () => {
  const script = ["It is **nearby**.  It weighs $5 of gold.\n\nAnything else?", "On Friday.", "Twelve it is."];
  const { page, expectLines, speak, type } = await call({ greeting: "Hello there. How can I help?" }, { script });
  const lines = ["assistant: Hello there. How can I help?"];
  await expectLines(...lines);
  await speak();
  lines.push("user: Where is my order?", "assistant: It is nearby. It weighs $5 of gold. Anything else?");
  await expectLines(...lines);
  await type("When will it come?");
  lines.push("user: When will it come?", "assistant: On Friday.");
  await expectLines(...lines);
  await page.evaluate(`client.sendDTMF("12#")`);
  await expectLines(...lines, "user: DTMF: 12", "assistant: Twelve it is.");
});

test("shows tool calls in order with their replies, and a write with its read-back", async () => {
  const tools = [
    simpleTool("hours", { run: () => reply("Nine to five.") }),
    simpleTool("place", { run: () => reply("On Mill Road.") }),
    simpleTool("book", {
      effect: "write",
      parameters: z.object({ day: z.string() }),
      readBack: ({ day }) => `That is a visit on ${day}. Shall I book it?`,
      run: () => reply("Booked."),
    }),
  ];
  const script = [
    { calls: [{ name: "hours" }, { name: "place" }] },
    { calls: [{ name: "book", arguments: { day: "Monday" } }] },
  ];
  const { expectLines, type } = await call({ tools }, { script });
  await type("When and where?");
  const lines = [
    "user: When and where?",
    "function_call: hours (completed)",
    "function_call: place (completed)",
    "assistant: Nine to five. On Mill Road.",
  ];
  await expectLines(...lines);
  await type("Book Monday.");
  lines.push(
    "user: Book Monday.",
    "function_call: book (completed)",
    "assistant: That is a visit on Monday. Shall I book it?",
  );
  await expectLines(...lines);
  await type("Yes.");
  await expectLines(...lines, "user: Yes.", "function_call: book (completed)", "assistant: Booked.");
});

test("shows a filler once, and nothing for the hold sound", async () => {
  const run = gate(reply("Nine to five."));
  const tools = [simpleTool("hours", { run, filler: ["Let me look."] })];
  const pacing = { ...NO_FILLERS, firstFillerSecs: 0.8, laterFillerSecs: 0.8, maxLines: 1 };
  const { expectLines, type, heard } = await call({ tools, pacing }, { script: [{ calls: [{ name: "hours" }] }] });
  await type("When?");
  await heard("botStartedSpeaking", 2);
  run.open();
  await expectLines("user: When?", "function_call: hours (completed)", "assistant: Let me look. Nine to five.");
});

test("puts the reply below the caller's words when a filler covered their recognition", async () => {
  const transcribe = gate("Where is my order?");
  const options = { stt: { name: "Slow", transcribe }, pacing: { ...NO_FILLERS, firstFillerSecs: 0.8 } };
  const { expectLines, speak, heard } = await call(options, { script: ["It is nearby."] });
  await speak();
  await heard("botStoppedSpeaking", 1);
  transcribe.open();
  await expectLines(
    expect.stringMatching(/^assistant: [\w ]+\.$/),
    "user: Where is my order?",
    expect.stringMatching(/^assistant: .*It is nearby\.$/),
  );
});

test.each([
  ["speech", "Where is my order?", ({ speak }) => speak()],
  ["text", "Stop.", ({ type }) => type("Stop.")],
  ["a key", "DTMF: 0", ({ page }) => page.evaluate(`client.sendDTMF("0#")`)],
])("after a barge-in by %s, unheard words stay unspoken", async (_how, said, bargeIn) => {
  const line = await call({ greeting: `Hello. ${LONG.replace(" ", "    ")} Goodbye.` }, { script: ["Of course."] });
  await line.expectLines(`assistant: Hello. [${LONG}]`);
  await sleep(1000);
  await bargeIn(line);
  const cut = expect.stringMatching(/^assistant: Hello\. We[\w ]* \[[\w ]*week\.\]$/);
  await line.expectLines(cut, `user: ${said}`, "assistant: Of course.");
  // The hook marks an open message as spoken 2.5 s after the bot stops.
  await sleep(2700);
  await line.expectLines(cut, `user: ${said}`, "assistant: Of course.");
});

test("a sentence that began while the caller's words were being recognised is cut in the same way", async () => {
  const transcribe = gate("Where is my order?");
  const pacing = { ...NO_FILLERS, pauseAfterSecs: 5 };
  const options = { greeting: `${LONG} ${LONG}`, stt: { name: "Slow", transcribe }, pacing };
  const { expectLines, speak } = await call(options, { script: ["It is nearby."] });
  await expectLines(`assistant: [${LONG}]`);
  await sleep(2000);
  await speak();
  await expectLines(`assistant: ${LONG}`, `assistant: [${LONG}]`);
  transcribe.open();
  await expectLines(
    `assistant: ${LONG}`,
    expect.stringMatching(/^assistant: [\w ]*\[[\w ]*week\.\]$/),
    "user: Where is my order?",
    "assistant: It is nearby.",
  );
});

test("a filler that plays while a sentence is paused does not mark that sentence as spoken", async () => {
  const transcribe = gate("Where is my order?");
  const pacing = { ...NO_FILLERS, firstFillerSecs: 0.8, laterFillerSecs: 0.8, maxLines: 1 };
  const options = { greeting: LONG, stt: { name: "Slow", transcribe }, pacing };
  const { expectLines, speak, heard } = await call(options, { script: ["It is nearby."] });
  await expectLines(`assistant: [${LONG}]`);
  await speak(1);
  await heard("botStoppedSpeaking", 2);
  transcribe.open();
  await expectLines(
    expect.stringMatching(/^assistant: [\w ]*\[[\w ]*week\.\]$/),
    "user: Where is my order?",
    expect.stringMatching(/^assistant: [\w ]+\. It is nearby\.$/),
  );
});

test("shows replies that have no audio", async () => {
  const tools = [simpleTool("hours", { run: () => reply("Nine to five.") })];
  const script = ["Hello. I am here.", { calls: [{ name: "hours" }] }];
  const { page, expectLines, type } = await call({ tools }, { script });
  await page.check("[name=silent]");
  await type("Hi.");
  const lines = ["user: Hi.", "assistant: Hello. I am here."];
  await expectLines(...lines);
  await page.check("[name=silent]");
  await type("When?");
  await expectLines(...lines, "user: When?", "function_call: hours (completed)", "assistant: Nine to five.");
  expect(await page.evaluate("events")).toEqual([]);
});

test("Holdline's own page shows each line of the same events once", async () => {
  const server = await start(bot({ ...standIns({ script: ["Yes. At nine.", "Seven."] }), greeting: "Hello." }));
  const page = await browser.newPage();
  afterTest(() => page.close());
  await page.goto(server.url);
  await page.click("#call");
  await expectText(page, ".part:not(.playing)", "Hello.");
  await page.getByRole("textbox").fill("Open?");
  await page.keyboard.press("Enter");
  await expectText(page, ".part:not(.playing)", "Hello.", "Yes.", "At nine.");
  await page.click("#keypad-toggle");
  await page.locator("#keypad button", { hasText: "7" }).click();
  await expectText(page, ".line .words", "Hello.", "Open?", "Yes. At nine.", "7", "Seven.");
});
