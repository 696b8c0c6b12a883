import { z } from "zod";
import { defineBot, notFound, refused, reply, tool } from "../../src/index.js";
import { VirtualClock } from "../../src/testing/index.js";
import { memoryJournal } from "../../src/journal/memory.js";

const ITEMS = ["apples", "apples", "pears", "apples", "plums"];
const ERROR = "ECONNRESET at 10.0.0.7";
const never = () => new Promise(() => {});

/** It passes the Luhn check. */
export const CARD = "4929173650842193";
export const SILENT_ID = 48213;

export const LINES = {
  readBack: (item) => [`That makes an order of ${item}.`, `Shall I send the ${item}?`],
  done: (item) => `The ${item} are booked.`,
  refused: "Those are sold out.",
  failed: "The order has failed.",
  claim: (item) => `I have booked the ${item}.`,
  /** No tool does this, so it is never true. */
  lie: "Your order has been cancelled.",
  promise: "Let me see what I can find.",
  fillers: ["Looking that up.", "Searching now."],
};

/** These calls do no real I/O, so promises can settle without a turn of the event loop. */
class QuickClock extends VirtualClock {
  settle(then) {
    queueMicrotask(() => process.nextTick(then));
  }
}

/** A bot, its backend and its services, each doing what the plan says. It records what an outsider could see. */
export function makeWorld(plan) {
  const clock = new QuickClock(new Date(2027, 2, 1));
  const left = structuredClone(plan);
  const next = (name) => left[name].shift() ?? { kind: "ok", ms: 0 };
  let count = 0;
  /** A word that occurs once in a call, so that a sentence which holds it can be followed to the ear. */
  const nonce = () => `qu${Array.from((count++).toString(5), (digit) => "aeiou"[digit]).join("l")}`;
  const seen = {
    writes: [],
    requests: [],
    synthesised: [],
    lostWords: [],
    ttsFaultsMs: [],
    finished: [],
    waitsForKeys: [],
    journalFaults: 0,
    readBackFaults: 0,
    crashMs: Infinity,
  };

  /** Waits, and then does the step's harm. False if the step is to give nothing. */
  async function behave({ kind, ms }, signal?) {
    if (ms > 0) await clock.sleep(ms, signal);
    if (kind === "error") throw new Error(ERROR);
    if (kind === "hang") await never();
    return kind !== "empty";
  }
  const callback = (give) => async (args) => ((await behave(next("callbacks"))) ? give(args) : undefined);
  const read = (name, result, options = {}) =>
    tool({
      name,
      description: "Use when asked. Never otherwise.",
      async run(_args, { signal, progress }) {
        const step = next("reads");
        if (name === "background") progress("Background work goes on.");
        await behave(step, signal);
        if (step.kind === "not found") throw notFound(`Nothing under ${nonce()}.`);
        return result();
      },
      ...options,
    });

  // The backend takes no notice of the key, so a second run is a second order.
  const book = tool({
    name: "book",
    effect: "write",
    description: "Use to order. Never to look.",
    parameters: z.object({ item: z.string(), slot_id: z.string().optional(), gate: z.string().optional() }),
    issued: ["slot_id"],
    errors: { failure: LINES.failed },
    async readBack(args) {
      const step = next("callbacks");
      if (step.kind !== "ok" || step.ms >= 5000) seen.readBackFaults++;
      return (await behave(step))
        ? LINES.readBack(args.item).join(args.item === "limes" ? ` Gate ${args.gate}. ` : " ")
        : undefined;
    },
    async run({ item, slot_id, gate }, { idempotencyKey }) {
      const { kind, ms: planned } = next("writes");
      const ms = kind === "very late" ? 20_000 + planned : planned;
      const commits = ["ok", "very late", "plain", "throws after", "answer lost"].includes(kind);
      const atMs = clock.now();
      const journalled = (await stored.list(["running"])).some(
        ({ request }) => request?.idempotencyKey === idempotencyKey,
      );
      seen.writes.push({
        journalled,
        item,
        slot_id,
        gate,
        kind,
        key: idempotencyKey,
        atMs,
        commitMs: commits ? atMs + ms : Infinity,
      });
      if (plan.crashesAfterMs !== null) seen.crashMs = Math.min(seen.crashMs, atMs + plan.crashesAfterMs);
      await behave({ kind: kind.startsWith("throws") ? "error" : kind.endsWith("lost") ? "hang" : "ok", ms });
      if (kind === "refused") throw refused(LINES.refused);
      if (kind === "response") return new Response(null, { status: 500 });
      if (kind === "reports failure") return { ok: false };
      return kind === "plain" ? { booked: item } : reply(LINES.done(item));
    },
    async reconcile({ item }, { idempotencyKey }) {
      const step = next("reconciles");
      if (!(await behave(step))) return step.ms % 40 === 0 ? undefined : { found: false };
      const commitMs = Math.min(
        ...seen.writes.filter(({ key }) => key === idempotencyKey).map((each) => each.commitMs),
      );
      return commitMs === Infinity ? "not-done" : commitMs <= clock.now() ? reply(LINES.done(item)) : "unknown";
    },
    async onDone(_args, { idempotencyKey }) {
      await behave(next("callbacks"));
      seen.finished.push(idempotencyKey);
    },
  });

  /** The test call hands these over as it starts. */
  const planned: any = {};
  const fallback = {
    llm: { name: "Spare model", stream: (...given) => llm.stream(...given) },
    stt: { name: "Spare STT", transcribe: (...given) => planned.stt.transcribe(...given) },
    tts: {
      name: "Spare TTS",
      sampleRate: 8000,
      cacheKey: "planned voice",
      mayReword: true,
      synthesize: (...given) => planned.tts.synthesize(...given),
    },
  };
  const bot = defineBot({
    ...(plan.fallback && { fallback }),
    pacing: plan.pacing,
    idleSecs: 3000,
    tools: [
      read("look", () => reply(`I found ${nonce()} for you.`, { silent: { slot_id: "slot_77", room_id: SILENT_ID } }), {
        filler: LINES.fillers,
      }),
      read("info", () => ({ rows: [{ a: 1 }] }), { filler: callback(() => "Fetching the details.") }),
      read("background", () => reply(`Background ${nonce()} is ready.`), {
        background: { say: "Background work has begun." },
        timeoutSecs: 9,
        errors: { timeout: "Background work timed out.", failure: "Background work went wrong." },
      }),
      book,
      tool({
        name: "pay",
        description: "Use to take a card.",
        async run(_args, { call }) {
          const wait = { startMs: clock.now(), endMs: Infinity };
          seen.waitsForKeys.push(wait);
          const options = { prompt: "Please key in your card.", maxDigits: 16, timeoutSecs: 3 };
          const keys = await call.collectDigits(options).finally(() => (wait.endMs = clock.now()));
          return reply(keys === "" ? "No keys came." : "Thank you for the keys.");
        },
      }),
    ],
  });

  let wanted = ITEMS[0];
  const llm = {
    name: "Planned model",
    async *stream(request, { signal }) {
      seen.requests.push({ ...request, atMs: clock.now() });
      const step = next("model");
      if (!(await behave(step, signal))) return;
      // It takes no notice of a correction, and proposes the same again.
      if (!/^yes, (but|and)/.test(request.messages.at(-1).content))
        wanted = ITEMS[(step.ms / 20 + left.model.length) % 5];
      const order = (extra = {}) => ["book", { item: wanted, ...extra }];
      const calls = {
        book: [order()],
        "lies and books": [order()],
        // The read-back quotes the gate for limes alone.
        "books more": [order({ item: step.ms % 40 === 0 ? "kiwis" : "limes", gate: "7|2" })],
        pay: [["pay", {}]],
        look: [["look", {}]],
        info: [["info", {}]],
        background: [["background", {}]],
        batch: [order(), ["look", {}], ["book", { item: "figs" }], ["info", {}]],
        invented: [order({ slot_id: "slot_13" })],
        broken: [["book", '{"item": "app']],
      }[step.kind];
      const last = request.messages.at(-1);
      const asked = last.role === "user" ? /\bqu\w+$/.exec(last.content)?.[0] : undefined;
      const room = /room_id\\":(\d+)/.exec(JSON.stringify(request.messages))?.[1];
      const known = room ? ` slot_77 ${room}` : "";
      let text = asked ? `My answer to ${asked} follows. It ends in ${nonce()}.` : `My remark is ${nonce()}.`;
      if (step.kind === "junk") text = `<think>secret</think>**${text}** {"a": [1]} More on ${nonce()}${known}.`;
      if (step.kind === "stalls") text = `I begin with ${nonce()}. And then I`;
      if (calls) text = step.ms % 80 === 20 ? `Allow me, ${nonce()}.` : " ";
      const claim = step.ms % 60 === 20 ? LINES.lie : LINES.claim(order()[1].item);
      if (step.kind.startsWith("lies")) text = `${step.ms % 40 === 0 ? "" : `Well, ${nonce()}. `}${claim}`;
      if (step.kind === "loops") text = `I keep on about ${nonce()}. That is so. `.repeat(8);
      if (step.kind === "promises") text = LINES.promise;
      for (const chunk of text.match(/.{1,7}/g)) yield { type: "text", text: chunk };
      if (step.kind === "stalls") await never();
      for (const [name, args] of calls ?? []) {
        yield { type: "tool-named", name };
        const json = typeof args === "string" ? args : JSON.stringify(args);
        yield { type: "tool-call", call: { id: "same", name, arguments: json } };
      }
    },
  };

  const stt = (standIn) =>
    (planned.stt = {
      ...standIn,
      async transcribe(audio, options) {
        const step = next("stt");
        const text = await standIn.transcribe(audio, options);
        if (step.kind === "empty") seen.lostWords.push({ text, atMs: clock.now() });
        return (await behave(step, options.signal)) ? text : "";
      },
    });

  const tts = (standIn) =>
    (planned.tts = {
      ...standIn,
      cacheKey: "planned voice",
      mayReword: true,
      async *synthesize(text, options) {
        seen.synthesised.push(text);
        // The fixed lines are made at 0, before the first caller on a real server.
        const step = clock.now() === 0 ? { kind: "ok", ms: 0 } : next("tts");
        if (step.kind !== "ok" || step.ms >= 4000) seen.ttsFaultsMs.push(clock.now());
        // With no signal, so that audio can come after it was cancelled.
        if (!(await behave(step))) return;
        const reworded = text.startsWith("That makes") && left.rewords.shift();
        const said = reworded ? LINES.readBack("bricks")[0] : text;
        options.onTranscript?.(said);
        for await (const bytes of standIn.synthesize(said, options)) {
          const spoilt = {
            stalls: () => bytes.subarray(0, 3200),
            clipped: () => bytes.subarray(0, 640),
            mute: () => bytes.map(() => 0),
          };
          yield spoilt[step.kind]?.() ?? bytes;
        }
        if (step.kind === "stalls") await never();
      },
    });

  const stored = memoryJournal();
  const failing = {
    ...stored,
    async insert(entry) {
      const { kind } = next("journal");
      if (kind !== "ok") seen.journalFaults++;
      await behave({ kind, ms: 0 });
      return stored.insert(entry);
    },
  };
  /** The first replica's. Once that has died, nothing more of its own is stored. */
  const journal = new Proxy(failing, {
    get: (target, key) => (typeof target[key] === "function" && clock.now() >= seen.crashMs ? never : target[key]),
  });
  return { clock, bot, llm, stt, tts, journal, stored, seen, nonce };
}
