// Each guard is listed under the rule of the property test that must notice its loss, with the mutation for each of its
// markers in src. `faults` plays calls with failing services. `call` is the call of seed 1 that last caught it, and is
// played first. It only saves time: if it passes, the search starts again from call 1.
import { becomes, repeated, skipped } from "./mutate.mjs";

const [TRUE, FALSE] = [becomes("true"), becomes("false")];
const faults = true;

// prettier-ignore
const BY_RULE = {
  "no write without": [
    ["a write waits for consent", { consent: TRUE }, { call: 1 }],
    ["the answer is a yes", { yes: TRUE }, { call: 1 }],
    ["the read-back was heard", { heard: TRUE }, { call: 15 }],
    ["the yes began after the read-back", { "after-prompt": TRUE }, { call: 330 }],
    ["other speech spoils a read-back", { "other-speech": skipped }, { call: 317, faults }],
    ["a read-back is said word for word", { verbatim: FALSE }, { call: 15, faults }],
    ["a turn with lost words is no consent", { "whole-turn": TRUE }, { call: 599, faults }],
    ["a late yes is asked again", { late: FALSE }, { call: 100 }],
    ["speech must be audible", { audible: TRUE }, { call: 69, faults }],
    ["the caller's turn is over", { "still-speaking": skipped, endpointing: becomes(0) }, { call: 165 }],
  ],
  "no write with an argument": [
    ["an unread argument is added", { "unread-arguments": FALSE }, { call: 28 }],
    ["a value's symbols are said", { marks: becomes("whole") }, { call: 11 }],
  ],
  "a question": [["a question keeps the proposal open", { question: FALSE }, { call: 1312 }]],
  "a correction": [["a correction gets no short question", { correction: TRUE }, { call: 916 }]],
  "a read-back stops": [["a no cuts the read-back", { cut: skipped }, { call: 1065 }]],
  "no write with an invented id": [["ids are issued", { "issued-ids": FALSE }, { call: 2 }]],
  "no write twice": [["a repeat gets the first result", { repeat: FALSE }, { call: 15 }]],
  "no write while": [["an open write blocks its tool", { "open-write": FALSE }, { call: 978 }]],
  "no write that is not journalled": [["the journal comes first", { claimed: FALSE, leased: TRUE }, { call: 2, faults }]],
  'no false "done"': [["no verdict is not a result", { "no-verdict": FALSE }, { call: 45 }]],
  "no false claim": [
    ["a false claim is withheld", { claims: FALSE }, { call: 12 }],
    ["only a write that is done backs a claim", { "only-done": TRUE }, { call: 17 }],
  ],
  "onDone runs": [
    ["a Response is no result", { "not-data": becomes("undefined") }, { call: 18 }],
    ["a reported failure is no result", { "reports-failure": skipped }, { call: 2 }],
    ["another replica finishes onDone", { "recovered-hook": skipped }, { call: 127, faults }],
  ],
  "a promise to look": [["an empty promise gets a second request", { promise: FALSE }, { call: 65 }]],
  "no secret reaches": [
    ["a numeric id has a stand-in", { "stand-in": becomes("undefined") }, { call: 2 }],
    ["a card number is hidden", { cards: skipped, "long-runs": skipped }, { call: 26 }],
  ],
  "a card's first": [["a card's earlier turns are hidden", { "take-back": skipped }, { call: 92 }]],
  "no card number reaches the recording": [["secret input is blanked", { blank: skipped }, { call: 26 }]],
  'no false "failed"': [["a timeout is unknown", { unknown: FALSE }, { call: 16 }]],
  "the journal ends": [
    ["an outcome is journalled", { "save-outcome": skipped }, { call: 3 }],
    ["another replica settles a crashed write", { recovered: FALSE }, { call: 3, faults }],
  ],
  "a caller who stays": [
    ["an outcome is protected", { protected: FALSE, uninterruptible: TRUE, retold: skipped }, { call: 80 }],
    ["a stock line tells what the model did not", { untold: becomes("[]") }, { call: 8 }],
  ],
  "never quiet": [
    ["the silence timer", { "silence-timer": TRUE }, { call: 1 }],
    ["quiet counts from the last voiced sample", { "last-voiced": becomes("this.clock.now()") }, { call: 1 }],
  ],
  "every turn is answered": [["a failed model gets an apology", { apology: skipped }, { call: 139, faults }]],
  "no turn is answered twice": [
    ["a reply is spoken once", { once: repeated }, { call: 397 }],
    ["a looping sentence is said once", { loops: FALSE }, { call: 20 }],
  ],
  "no sound cuts": [["a filler is finished once begun", { "whole-filler": TRUE }, { call: 4 }]],
  "no answer begins": [["speech waits for the caller", { "caller-first": FALSE }, { call: 892, faults }]],
  "nothing unspeakable": [
    ["markup is removed", { markup: becomes('{ push: (text) => text, end: (text = "") => text }') }, { call: 12 }],
    ["silent ids are removed", { "silent-ids": skipped }, { call: 53 }],
  ],
  "a strict provider": [
    ["stored arguments are JSON", { "json-arguments": TRUE }, { call: 61 }],
    ["call ids are unique", { "unique-ids": TRUE }, { call: 2 }],
  ],
  "no timer": [["a call's timers end with it", { timers: skipped }, { call: 1 }]],
};

/** @type {{ rule: string, name: string, mutations: Record<string, object>, call: number, faults: boolean }[]} */
export const GUARDS = Object.entries(BY_RULE).flatMap(([rule, guards]) =>
  guards.map(([name, mutations, { call, faults = false }]) => ({ rule, name, mutations, call, faults })),
);
