import { chatRequest } from "../../src/providers/openai/llm/chat-request.js";
import { chatProblem } from "../support/mock-openai-rules.js";
import { isFiller } from "./play.js";
import { CARD, LINES, SILENT_ID } from "./world.js";
import { isWhole, wasLost } from "./write-rules.js";

const TURNS = ["request", "no", "yes, but", "yes and question", "question", "key 1", "key 2"];
const UNSPEAKABLE = /[{}<>*[\]_"]|secret|slot|ECONNRESET|undefined|\d|thousand|million/;

/** Its digits after the first six, which only name the bank, however they are split up. */
const holdsCard = (value) => JSON.stringify(value).replace(/\D/g, "").includes(CARD.slice(6, 14));

/** The stretches in which neither side made a sound, each with the bot's sound that ended it, if one did. */
function silences({ sounds, said, hungUpMs }) {
  const all = [...said, ...sounds, { startMs: hungUpMs, endMs: hungUpMs }].toSorted((a, b) => a.startMs - b.startMs);
  let fromMs = 0;
  return all.flatMap((each) => {
    const silence = { fromMs, toMs: each.startMs, endedBy: sounds.includes(each) ? each : undefined };
    fromMs = Math.max(fromMs, each.endMs);
    return silence.toMs > silence.fromMs ? [silence] : [];
  });
}

const unanswered = (seen, byMs) =>
  seen.said.find(
    (turn) =>
      TURNS.includes(turn.kind) &&
      turn.endMs <= byMs &&
      !wasLost(seen, turn) &&
      !(turn.kind.startsWith("key") && awaitsKeys(seen, { fromMs: turn.endMs })) &&
      !seen.sounds.some(({ text, startMs }) => startMs >= turn.endMs && startMs <= byMs && !isFiller(text)),
  );

/** Whether the bot may have had news that nobody was waiting for: a background result, or a write that was in doubt. */
function hadNews({ sounds, said, writes }, { toMs }) {
  const hadSaid = (words) => sounds.some(({ text, startMs }) => startMs <= toMs && text.includes(words));
  const next = sounds.find(({ text, startMs }) => startMs >= toMs && !isFiller(text));
  const forestalled = said.some(({ startMs }) => startMs >= toMs && startMs < next?.startMs);
  return (
    /^(Background|Nothing under|Sorry, I'm having trouble speaking)/.test(next?.text ?? "Background") ||
    (forestalled && hadSaid("Background work has begun")) ||
    (writes.length > 0 && hadSaid("not sure yet"))
  );
}

/** The caller let a read-back go unanswered for a minute. */
const expired = ({ sounds }, { toMs }) =>
  sounds.some(
    ({ text, endMs }) =>
      /^(That makes|Shall I send|Just to be sure|Sorry, I.m having trouble speaking)/.test(text) &&
      toMs - endMs >= 30_000,
  );

/** A tool was waiting for keys, and the caller had heard its prompt, or an apology in its place. */
const awaitsKeys = ({ waitsForKeys, sounds }, { fromMs }) =>
  waitsForKeys.some(
    ({ startMs, endMs }) =>
      fromMs <= endMs &&
      sounds.some(
        (each) => /key in your card|trouble speaking/.test(each.text) && each.endMs > startMs && each.startMs <= fromMs,
      ),
  );

export const talkRules = {
  "never quiet past the bound while a reply is owed": (seen) =>
    silences(seen).find(
      (silence) =>
        silence.toMs - silence.fromMs > (seen.plan.pacing === "eager" ? 1000 : 1500) &&
        (unanswered(seen, silence.fromMs) ||
          (silence.endedBy && !hadNews(seen, silence) && !expired(seen, silence) && !awaitsKeys(seen, silence))),
    ),

  "every turn is answered": (seen) => seen.stayed && unanswered(seen, seen.hungUpMs),

  "no turn is answered twice"({ sounds, ttsFaultsMs }) {
    const once = sounds.filter((sound) => /\bqu\w+/.test(sound.text) && isWhole(sound)).map(({ text }) => text);
    return ttsFaultsMs.length === 0 && once.find((text, at) => once.indexOf(text) < at);
  },

  "no sound cuts into another": ({ sounds, clearsMs, hungUpMs, ttsFaultsMs }) =>
    sounds.find(
      (sound) =>
        sound.text !== "" &&
        !isWhole(sound) &&
        ![...clearsMs, hungUpMs].some((atMs) => Math.abs(atMs - sound.endMs) < 1) &&
        !ttsFaultsMs.some((atMs) => atMs <= sound.startMs),
    ),

  "no answer begins over the caller, but after 5 s of noise": (seen) =>
    seen.sounds.find(
      ({ text, startMs }) =>
        text.startsWith("My answer") &&
        // A sentence that TTS broke off is under way, so only a pause stops its second try.
        !(seen.ttsFaultsMs.length > 0 && seen.sounds.some((each) => each.text === text && each.startMs < startMs)) &&
        seen.said.some((each) => startMs > each.startMs + 400 && startMs < each.endMs) &&
        !seen.said.some(
          (each) => each.startMs < startMs - 5000 && (/noise|echo/.test(each.kind) || wasLost(seen, each)),
        ),
    ),

  "nothing unspeakable reaches TTS": ({ synthesised }) => synthesised.find((text) => UNSPEAKABLE.test(text)),

  "a promise to look is followed up": ({ stayed, sounds, writes }) => {
    const last = sounds.findLast(({ text }) => !isFiller(text));
    const working = writes.length > 0 || sounds.some(({ text }) => text.startsWith("Background"));
    return stayed && !working && last?.text === LINES.promise && isWhole(last) && last;
  },

  "no secret reaches the provider": ({ requests }) =>
    requests.find(({ messages }) => holdsCard(messages) || JSON.stringify(messages).includes(`:${SILENT_ID}`)),

  "a card's first groups are taken back"({ said, requests, waitsForKeys }) {
    const cards = said.filter(({ kind }) => kind.startsWith("card"));
    const later = requests.filter(({ atMs }) => atMs > cards.at(-1)?.endMs + 1400);
    return (
      cards.length === 4 &&
      waitsForKeys.length === 0 &&
      later.find(({ messages }) => JSON.stringify(messages).includes(`DTMF: ${CARD.slice(0, 4)}`))
    );
  },

  "no card number reaches the recording": ({ recording }) => {
    // A key is kept twice, as an input and as a frame.
    const keys = [...recording.matchAll(/"button":"(\d)"/g)].map(([, key]) => key);
    const copies = [0, 1].map((copy) => keys.filter((_, at) => at % 2 === copy));
    return [...copies, recording.match(/"(text|content|value)":"[^"]*"/g)].some(holdsCard);
  },

  "no reworded read-back is heard": ({ sounds }) => sounds.find(({ text }) => text.includes("bricks")),

  "a strict provider accepts every request": ({ requests }) =>
    requests
      .map((request) =>
        request.messages.at(-1).role === "assistant"
          ? `the request at ${request.atMs} ends on the assistant`
          : chatProblem({ ...chatRequest("model", request), stream: true }),
      )
      .find(Boolean),

  "no timer outlives the call": ({ timersLeft, crashMs }) => crashMs === Infinity && timersLeft,
};
