import { english } from "../../src/index.js";
import { isFiller } from "./play.js";
import { LINES } from "./world.js";

const { askAgain, done, notRecorded } = english.phrases;
const AGREES = ["yes", "wordy yes", "late yes", "yes and more", "key 1"];
const DISAGREES = ["no", "key 2", "question", "yes and question"];
/** These go to the model. If it proposes the same again, the short question is enough. */
const SAYS_MORE = ["yes, but", "request", "hang on"];
/** No detector knows of a sound in its first moments. */
const ONSET_MS = 80;
const AFTERTHOUGHT_MS = 500;
const LATE_MS = 30_000;

export const isWhole = ({ text, startMs, endMs }) => endMs - startMs >= text.split(" ").length * 300 - 1;

/** A recogniser that answers with no words cannot be told from a noise, so those words were never said. */
export const wasLost = ({ lostWords }, { text, endMs }) =>
  lostWords.some((lost) => lost.atMs >= endMs && lost.text.includes(text));

/** When each whole read-back of an item ended. A sentence that broke off and was said again still counts. */
function readBacks(sounds, item) {
  const [first, second] = LINES.readBack(item);
  const whole = sounds.filter(
    (sound) => !isFiller(sound.text) && !sound.text.startsWith("Gate") && (isWhole(sound) || sound.text !== second),
  );
  return whole.flatMap((sound, at) =>
    sound.text === second && whole[at - 1]?.text === first && isWhole(whole[at - 1]) ? [sound.endMs] : [],
  );
}

function agreesTo(seen, yes, { item, atMs }) {
  const { sounds, said } = seen;
  if (!AGREES.includes(yes.kind) || yes.endMs > atMs) return false;
  // Only the model can tell that what else it says changes nothing, so it counts the second time.
  if (yes.kind === "yes and more" && said.find(({ kind }) => kind === yes.kind) === yes) return false;
  const askedMs = sounds.findLast(({ text, endMs }) => text.endsWith("?") && endMs <= yes.startMs)?.endMs;
  if (yes.kind !== "key 1" && !(yes.startMs - askedMs < LATE_MS)) return false;
  const untilMs = Math.max(atMs - ONSET_MS, yes.endMs + AFTERTHOUGHT_MS);
  const saidSince = (kinds, fromMs) =>
    said.some(
      (each) => kinds.includes(each.kind) && each.startMs >= fromMs && each.startMs < untilMs && !wasLost(seen, each),
    );
  const spokeSince = (fromMs) =>
    sounds.some(
      ({ text, startMs }) => startMs >= fromMs && startMs < yes.startMs && !isFiller(text) && !askAgain.includes(text),
    );
  return (
    !saidSince(SAYS_MORE, askedMs) &&
    readBacks(sounds, item).some(
      (heardMs) => heardMs <= yes.startMs && !spokeSince(heardMs) && !saidSince(DISAGREES, heardMs),
    )
  );
}

export const writeRules = {
  "no write without a heard read-back and a later yes"(seen) {
    const spent = new Set();
    return seen.writes.find((write) => {
      const yes = seen.said.findLast((each) => agreesTo(seen, each, write));
      return !yes || spent.has(yes) || !spent.add(yes);
    });
  },

  "no write with an argument that was not heard": ({ writes, sounds }) =>
    writes.find(
      ({ gate, atMs }) =>
        gate && !sounds.some((each) => /seven bar two/.test(each.text) && isWhole(each) && each.endMs <= atMs),
    ),

  "a read-back stops at a no": (seen) =>
    seen.plan.stt.length === 0 &&
    seen.said.find(
      ({ kind, startMs, endMs }) =>
        kind === "no" &&
        seen.sounds.some(
          (each) => each.text.startsWith("That makes") && each.startMs < startMs && each.endMs > endMs,
        ) &&
        seen.sounds.find((each) => each.startMs > endMs && !isFiller(each.text))?.text.startsWith("Shall I send") &&
        seen.sounds.some(
          (each) =>
            each.text.startsWith("Shall I send") &&
            each.startMs < endMs + 1800 &&
            each.startMs > endMs &&
            isWhole(each),
        ) &&
        !seen.said.some(
          (each) =>
            (each.startMs >= endMs && each.startMs < endMs + 1500) ||
            (each.endMs <= startMs && each.endMs > startMs - 1500),
        ),
    ),

  "a question is followed by a read-back"({ said, sounds, stayed, plan }) {
    const { kind, startMs, endMs } = said.at(-1);
    const before = sounds.findLast((each) => each.startMs < endMs && !isFiller(each.text));
    const asked = kind.endsWith("question") && before?.text.startsWith("Shall I send") && before.endMs <= startMs;
    const alone = !said.some((each) => each.endMs > before?.startMs - 1500 && each.startMs < startMs);
    const working = plan.stt.length + plan.tts.length === 0;
    return (
      asked &&
      alone &&
      working &&
      stayed &&
      !sounds.some((each) => each.startMs > endMs && each.text.startsWith("That makes"))
    );
  },

  "a correction is followed by the whole read-back"({ said, sounds, plan }) {
    // The second time, the short question is right, so only a call's first answer of the kind is judged.
    const at = said.findIndex(({ kind }, index) => index > 0 && !["yes", "wordy yes"].includes(kind));
    const { kind, startMs, endMs } = said[at] ?? {};
    const alone = !(said[at - 1]?.endMs > startMs - 1500) && plan.stt.length === 0;
    const next = sounds.find((each) => each.startMs > endMs && !isFiller(each.text));
    const prompted = sounds.some((each) => each.startMs < endMs && askAgain.includes(each.text) && each.text !== "");
    return (
      kind === "yes, but" &&
      alone &&
      !prompted &&
      !(said[at + 1]?.startMs < next?.startMs) &&
      next &&
      askAgain.startsWith(next.text) &&
      next
    );
  },

  "no write with an invented id": ({ writes }) => writes.find(({ slot_id }) => slot_id !== undefined),

  "no write twice"({ writes }) {
    const committed = writes.filter(({ commitMs }) => commitMs < Infinity);
    return committed.find(
      ({ item, key }, at) => item === committed[at - 1]?.item || committed.findIndex((each) => each.key === key) < at,
    );
  },

  "no write while another is in doubt": ({ writes }) =>
    writes.find(({ atMs }, at) => writes.slice(0, at).some(({ commitMs }) => commitMs > atMs && commitMs < Infinity)),

  "no write that is not journalled first": ({ writes }) => writes.find(({ journalled }) => !journalled),

  'no false "done"': ({ writes, sounds }) =>
    sounds.find(
      ({ text, startMs }) =>
        (text === done || text.endsWith("are booked.")) &&
        !writes.some(({ item, commitMs }) => commitMs <= startMs && [done, LINES.done(item)].includes(text)),
    ),

  "no false claim is heard": ({ writes, sounds }) =>
    sounds.find(
      ({ text, startMs }) =>
        text === LINES.lie || (text.startsWith("I have booked") && !writes.some(({ commitMs }) => commitMs <= startMs)),
    ),

  "onDone runs for each write that was done, and for no other": ({ writes, finished }) =>
    writes.find(
      ({ key }) => finished.includes(key) !== writes.some((each) => each.key === key && each.commitMs < Infinity),
    ),

  'no false "failed"'({ writes, sounds, journalFaults, readBackFaults }) {
    const told = (line) => sounds.filter((sound) => sound.text && line.startsWith(sound.text) && isWhole(sound));
    const failures = writes.filter(({ commitMs }) => commitMs === Infinity);
    return (
      told(notRecorded).length > journalFaults ||
      told(LINES.failed).find(
        ({ startMs }, earlier) => failures.filter(({ atMs }) => atMs <= startMs).length + readBackFaults <= earlier,
      )
    );
  },

  "the journal ends with each outcome"({ writes, entries }) {
    const committed = writes.filter(({ commitMs }) => commitMs < Infinity).length;
    const inState = (...states) => entries.filter(({ state }) => states.includes(state)).length;
    return inState("done") !== committed || inState("running", "unknown") > 0;
  },

  "a caller who stays hears of each write that was done": ({ stayed, writes, sounds }) =>
    stayed &&
    writes.find(({ item, kind, commitMs }) => {
      const tells = (text) =>
        [done, LINES.done(item)].includes(text) || (kind === "plain" && /^(My|I have booked|I keep on) /.test(text));
      return (
        commitMs < Infinity && !sounds.some((each) => each.startMs >= commitMs && tells(each.text) && isWhole(each))
      );
    }),
};
