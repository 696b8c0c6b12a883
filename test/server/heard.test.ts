import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reply } from "holdline";
import { parseRecording, replay, testCall, VirtualClock } from "holdline/testing";
import { BrowserMarks } from "../../src/transport/browser/marks.js";
import { afterTest, bot, browserUrl, openSocket, rtvi, simpleTool, standIns, start, until } from "./helpers.js";

const BOOK = { calls: [{ name: "book" }] };

function booking() {
  const runs = [];
  const run = () => (runs.push("book"), reply("Booked."));
  return { runs, tools: [simpleTool("book", { effect: "write", readBack: () => "Shall I book it?", run })] };
}

async function proposing(query, socketOptions) {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(folder, { recursive: true }));
  const { runs, tools } = booking();
  const source = bot({ ...standIns({ script: [BOOK], speechSecs: 0.4 }), tools });
  const server = await start(source, { journal: join(folder, "journal.db"), record: { folder } });
  const { ws, received } = await openSocket((await browserUrl(server.url)) + query, socketOptions);
  const say = (content) => ws.send(rtvi("send-text", { content }));
  const count = (what) => received.filter((message) => JSON.stringify(message).includes(what)).length;
  ws.send(rtvi("client-ready"));
  say("Book it.");
  const recording = () =>
    readFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.endsWith(".jsonl")),
      ),
      "utf8",
    );
  return { server, source, ws, runs, say, count, recording };
}

test.each(["", "&skip_tts=true"])("a client (%j) that answers no ping has not heard the read-back", async (query) => {
  const { ws, runs, say, count } = await proposing(query, { autoPong: false });
  await until(() => count('"completed"'));
  ws.pong("unasked");
  say("Yes.");
  await until(() => count('"completed"') > 1);
  expect([runs, count('"awaiting"')]).toEqual([[], 0]);
});

test("a client that answers pings has heard it, and the call replays", async () => {
  const { server, source, runs, say, count, recording } = await proposing("", {});
  await until(() => count('"awaiting"'));
  say("Yes.");
  await until(() => count("Booked."));
  await server.close();
  expect(runs).toEqual(["book"]);
  const { diff, frames } = await replay(parseRecording(recording()), source);
  expect([diff, frames.some((frame: any) => frame.state === "accepted")]).toEqual([undefined, true]);
});

test("with audio off, a yes that is sent as soon as the text has come counts", async () => {
  const { ws, runs, say } = await proposing("&skip_tts=true", {});
  ws.on("message", (message: Buffer) => /bot-llm-text.*Shall I/.test(String(message)) && say("Yes."));
  await until(() => runs.length);
  expect(runs).toEqual(["book"]);
});

test.each([
  [0, ["book"]],
  [Infinity, []],
])("a test's browser with markDelayMs %d runs %j", async (markDelayMs, wanted) => {
  const { runs, tools } = booking();
  const call = await testCall(bot({ tools }), { llm: [BOOK], transport: "browser", markDelayMs });
  for (const line of ["Book it.", "Yes."]) await call.types(line).then(() => call.listen());
  expect(runs).toEqual(wanted);
});

test.each([
  ["at once", 0, 2200],
  ["150 ms late", 150, 2200],
  ["a second late", 1000, 3000],
])("2 s of audio whose pongs come %s is played after %d ms and more", async (_name, delayMs, wanted) => {
  const clock = new VirtualClock();
  const socket = { closed: new AbortController().signal, ping: (onPong) => void clock.after(delayMs, onPong) };
  const marks = new BrowserMarks(socket, clock);
  const began = clock.now();
  let playedAt;
  for (let sent = 0; sent < 2000; sent += 40) {
    if (sent >= 200) await clock.advance(40);
    marks.sent(40);
  }
  marks.mark(() => (playedAt = clock.now() - began));
  await clock.advance(5000);
  expect(playedAt).toBe(wanted);
});

test("a browser that reads it all at once, late, still needs the time to play it", async () => {
  const [clock, pongs] = [new VirtualClock(), []];
  const marks = new BrowserMarks(
    { closed: new AbortController().signal, ping: (pong) => void pongs.push(pong) },
    clock,
  );
  let played = false;
  marks.sent(2000);
  marks.mark(() => (played = true));
  await clock.advance(10_000);
  for (const pong of pongs) pong();
  await clock.advance(1999);
  expect(played).toBe(false);
  await clock.advance(1);
  expect(played).toBe(true);
});
