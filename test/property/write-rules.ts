import { english } from "../../src/index.js";
import { isFiller } from "./play.js";
import { LINES } from "./world.js";

const { askAgain, done, notRecorded } = english.phrases;
const AGREES = ["yes", "yes and question", "key 1"];
const DISAGREES = ["no", "yes, but", "key 2", "request"];
/** No detector knows of a sound in its first moments. */
const ONSET_MS = 80;
const AFTERTHOUGHT_MS = 500;

export const isWhole = ({ text, startMs, endMs }) => endMs - startMs >= text.split(" ").length * 300 - 1;

/** A recogniser that answers with no words cannot be told from a noise, so those words were never said. */
export const wasLost = ({ lostWords }, { text, endMs }) =>
  lostWords.some((lost) => lost.atMs >= endMs && lost.text.includes(text));

/** When each whole read-back of an item ended. A sentence that broke off and was said again still counts. */
function readBacks(sounds, item) {
  const [first, second] = LINES.readBack(item);
  const whole = sounds.filter((sound) => !isFiller(sound.text) && (isWhole(sound) || sound.text !== second));
  return whole.flatMap((sound, at) =>
    sound.text === second && whole[at - 1]?.text === first && isWhole(whole[at - 1]) ? [sound.endMs] : [],
  );
}

export const writeRules = {
  "no write without a heard read-back and a later yes"(seen) {
    const { writes, sounds, said } = seen;
    const spent = new Set();
    return writes.find(({ item, atMs }) => {
      const agreed = (yes) =>
        readBacks(sounds, item).some(
          (heardMs) =>
            heardMs <= yes.startMs &&
            !sounds.some(
              ({ text, startMs }) =>
                startMs >= heardMs && startMs < yes.startMs && !isFiller(text) && !askAgain.includes(text),
            ) &&
            !said.some(
              (each) =>
                DISAGREES.includes(each.kind) &&
                each.startMs >= heardMs &&
                each.startMs < Math.max(atMs - ONSET_MS, yes.endMs + AFTERTHOUGHT_MS) &&
                !wasLost(seen, each),
            ),
        );
      const yes = said.findLast((each) => AGREES.includes(each.kind) && each.endMs <= atMs && agreed(each));
      return !yes || spent.has(yes) || !spent.add(yes);
    });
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

  "a caller who stays hears of each write that was done": ({ plan, writes, sounds }) =>
    plan.hangsUpAfterMs === null &&
    writes.find(({ item, kind, commitMs }) => {
      const tells = (text) => [done, LINES.done(item)].includes(text) || (kind === "plain" && text.startsWith("My "));
      return (
        commitMs < Infinity && !sounds.some((each) => each.startMs >= commitMs && tells(each.text) && isWhole(each))
      );
    }),
};
