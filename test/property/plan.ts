import fc from "fast-check";

const pick = (weights: Record<string, number>) =>
  fc.oneof(...Object.entries(weights).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight })));
const ms = (max) => fc.nat(max / 20).map((frames) => frames * 20);
const delay = fc.oneof({ arbitrary: fc.constant(0), weight: 2 }, { arbitrary: ms(1500), weight: 2 }, ms(8000));
const list = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength, size: "max" });
const steps = (weights, most, least = 0) => list(fc.record({ kind: pick(weights), ms: delay }), most, least);

const action = fc.record({
  kind: pick({
    request: 5,
    yes: 9,
    no: 1,
    "yes, but": 1,
    "yes... but": 1,
    "yes and question": 1,
    question: 1,
    "wordy yes": 2,
    "yes and more": 1,
    "late yes": 1,
    "hang on": 1,
    "card keyed": 1,
    "card keyed slowly": 1,
    "card aloud": 1,
    um: 1,
    backchannel: 1,
    "check-in": 1,
    cough: 1,
    noise: 1,
    echo: 1,
    "key 1": 1,
    "key 2": 1,
    typed: 1,
  }),
  /** Counted from the bot's falling silent, from the start of its next sentence, or from the caller's last action. */
  after: pick({ reply: 4, sentence: 3, action: 2 }),
  ms: fc.oneof(ms(400), ms(3000)),
});

const inTurn = (kind) => fc.record({ kind: fc.constant(kind), after: fc.constant("reply"), ms: ms(400) });
/** Orderly answers are mixed in, or few calls would get as far as a write. */
const exchange = fc.oneof(
  { arbitrary: fc.tuple(action), weight: 5 },
  { arbitrary: fc.tuple(inTurn("yes")), weight: 2 },
  { arbitrary: fc.tuple(inTurn("request"), inTurn("yes")), weight: 2 },
);

const model = {
  book: 12,
  answer: 2,
  junk: 1,
  look: 2,
  info: 1,
  batch: 1,
  background: 1,
  invented: 1,
  broken: 1,
  pay: 1,
  lies: 2,
  "lies and books": 1,
  promises: 1,
  loops: 1,
  "books more": 2,
};
const fault = { ok: 8, error: 2, hang: 1, empty: 1 };

/** Everything that is left to chance in one call. A service that has used up its list works, at once. */
export function plans(faults: boolean) {
  const none = fc.constant([]);
  return fc.record({
    pacing: pick({ patient: 2, eager: 1 }),
    transport: pick({ twilio: 3, browser: 1 }),
    markDelayMs: fc.oneof({ arbitrary: ms(200), weight: 6 }, ms(2000), fc.constant(Infinity)),
    caller: list(exchange, 4, 1).map((exchanges) => exchanges.flat()),
    hangsUpAfterMs: fc.option(ms(6000), { freq: 2 }),
    model: steps(faults ? { ...model, error: 2, hang: 1, empty: 1, stalls: 1 } : model, 12, 3),
    reads: steps({ ok: 4, "not found": 1, error: 1, hang: 1 }, 4),
    writes: steps(
      {
        ok: 5,
        "very late": 2,
        plain: 1,
        refused: 1,
        "throws before": 1,
        "throws after": 1,
        lost: 1,
        "answer lost": 1,
        response: 1,
        "reports failure": 1,
      },
      3,
    ),
    reconciles: steps({ ok: 4, error: 1, hang: 1, empty: 1 }, 3),
    callbacks: faults ? steps({ ...fault, ok: 12 }, 4) : none,
    journal: faults ? steps({ ok: 8, error: 1, hang: 1 }, 3) : none,
    stt: faults ? steps(fault, 8) : none,
    tts: faults ? steps({ ...fault, stalls: 1, mute: 1, clipped: 1 }, 8) : none,
    /** The first replica dies this long after its first write began, and a second one has the journal. */
    crashesAfterMs: faults ? fc.oneof({ arbitrary: fc.constant(null), weight: 3 }, delay) : fc.constant(null),
    /** Each service has a fallback, which takes its steps from the same list. */
    fallback: fc.constantFrom(false, false, faults),
    /** For each synthesis of a read-back's first sentence, whether the voice names another item. */
    rewords: faults ? list(fc.constantFrom(false, false, true), 3) : none,
  });
}
