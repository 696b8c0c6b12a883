import { EventEmitter } from "eventemitter3";
import { pino } from "pino";
import { keepJournal } from "../../src/call/keep-journal.js";
import { english } from "../../src/index.js";
import { testCall } from "../../src/testing/index.js";
import { CARD, LINES, makeWorld } from "./world.js";

const { neutral, working, stillWorking, reassurance } = english.phrases;
const FILLERS = [neutral, working, stillWorking, reassurance, LINES.fillers, "Fetching the details.", ""].flat();
const WORDS = {
  yes: "yes please",
  no: "no",
  "yes, but": "yes, but on Friday",
  "yes and question": "yes, what is the address?",
  question: "sure what deposit",
  "wordy yes": "yes, go ahead with sending my order, thanks",
  "yes and more": "yes, and I hope that your day is going nicely with all this rain",
  "late yes": "okay",
  "hang on": "hang on, let me get my card",
  "card aloud": CARD.match(/.{4}/g).join(" "),
  um: "um",
  backchannel: "mm",
  "check-in": "hello?",
};

const log = pino({ enabled: false });

export const isFiller = (text) => FILLERS.some((line) => line === text || (text !== "" && line.includes(text)));

/** A second replica starts, and runs until the journal has nothing left to do. */
async function recoverElsewhere(replica, list) {
  const unfinished = async () => (await list()).some(({ dueAt }) => dueAt !== null);
  if (!(await unfinished())) return;
  const stop = new AbortController();
  await keepJournal({ ...replica, events: new EventEmitter(), log }, stop.signal, {});
  for (let round = 0; round < 100 && (await unfinished()); round++) await replica.clock.advance(30_000);
  stop.abort();
  await replica.clock.advance(60_000);
}

/** Makes the planned call, and gives all that could be seen of it from outside. */
export async function play(
  plan,
  { recorded = plan.caller.some(({ kind }) => kind.startsWith("card")), lateness }: any = {},
) {
  const { clock, bot, llm, stt, tts, journal, stored, seen, nonce } = makeWorld(plan);
  const after = clock.after.bind(clock);
  // A recorded call takes its steps in ticks, which only a turn of the event loop waits out.
  if (recorded) clock.settle = (then) => void setImmediate(() => then());
  if (lateness) clock.after = (ms, callback) => after(ms, () => callback(clock.stall(lateness())));
  const { transport, markDelayMs } = plan;
  const fallback = { stt: () => bot.fallback.stt, tts: () => bot.fallback.tts };
  const options = { fallback, clock, llm, stt, tts, journal, transport, markDelayMs, record: recorded };
  const call = await testCall(bot, options);
  const said = [];
  const record = async (kind, text, act) => {
    const entry = { kind, text, startMs: clock.now(), endMs: 0 };
    said.push(entry);
    await act();
    entry.endMs = clock.now();
  };
  const say = (kind, text, ms?) => record(kind, text, () => call.says(text, { ms }));

  const crashed = () => clock.now() >= seen.crashMs;

  await clock.advance(20);
  await say("request", `I want ${nonce()}`);
  for (const { kind, after, ms } of plan.caller) {
    if (crashed()) break;
    const sentences = call.heard.length;
    if (after === "reply") await call.listen().catch((error) => crashed() || Promise.reject(error));
    else if (after === "sentence") await clock.advance(6000, () => call.heard.length > sentences);
    // Words that touch would be one level to the stand-in STT.
    await clock.advance((kind === "late yes" ? 35_000 : ms) + 40 - (clock.now() % 20));
    if (kind === "request") await say(kind, `I want ${nonce()}`);
    else if (kind === "typed") await record("request", `I want ${nonce()}`, () => call.types(said.at(-1).text));
    else if (kind.startsWith("key")) await record(kind, "", () => call.presses(kind.at(-1)));
    else if (kind === "card keyed") await record(kind, "", () => call.presses(CARD));
    else if (kind === "card keyed slowly") {
      for (const [at, group] of CARD.match(/.{4}/g).entries()) {
        if (at > 0) await clock.advance(ms % 2400);
        await record("card keyed", "", () => call.presses(group));
      }
    } else if (kind === "cough" || kind === "noise") await say("noise", "", kind === "cough" ? 200 : 900);
    else if (kind === "echo") {
      const last = call.sounds.at(-1);
      if (last?.endMs === clock.now() && last.text.split(" ").length >= 5) await say(kind, last.text);
    } else if (kind === "yes... but") {
      await say("yes", "yes");
      await clock.advance(400);
      await say("yes, but", "but on Friday");
    } else await say(kind, WORDS[kind]);
  }
  await clock.advance(plan.hangsUpAfterMs ?? 150_000, crashed);
  const hungUpMs = Math.min(clock.now(), seen.crashMs);
  await call.hangUp();
  // A probe of a service that is down is the server's, and goes on until that outage is forgotten.
  await clock.advance(seen.crashMs < Infinity ? 0 : plan.fallback ? 1_000_000 : 300_000);
  const list = () => stored.list(["running", "unknown", "done", "refused", "not-done"]);
  const left = await list();
  await recoverElsewhere({ source: bot, journal: stored, clock }, list);
  // A replica that lives needs no other to find its outcomes.
  const entries = seen.crashMs < Infinity ? await list() : left;
  const { clearsMs, recording } = call;
  // A replica that has died makes no sound.
  const alive = (all) => all.filter(({ startMs }) => startMs < seen.crashMs);
  const sounds = alive(call.sounds).map((sound) => ({ ...sound, endMs: Math.min(sound.endMs, seen.crashMs) }));
  const stayed = plan.hangsUpAfterMs === null && seen.crashMs === Infinity;
  const timersLeft = clock.pendingTimers;
  return { ...seen, bot, recording, plan, said: alive(said), sounds, clearsMs, hungUpMs, stayed, entries, timersLeft };
}
