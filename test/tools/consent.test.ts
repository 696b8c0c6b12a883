import { expect, test } from "@jest/globals";
import { VirtualClock } from "holdline/testing";
import { english } from "../../src/speech/english/index.js";
import { Consent } from "../../src/tools/consent/consent.js";

const READ_BACK = "That's Monday at nine. Shall I book it?";

/** A proposal whose read-back is playing. */
function reading() {
  const clock = new VirtualClock();
  const [states, errors] = [[], []];
  const call = { language: english };
  const consent = new Consent({
    after: (ms, work) => clock.after(ms, work),
    language: () => call.language,
    onError: (error) => errors.push(error),
  });
  const play = (id, prompt?) => (consent.queued(id, prompt), consent.playing(id));
  const finish = (id) => (consent.ended(id), consent.heard(id, clock.now()));
  const says = (text) => consent.answer({ text, source: "speech", startedAt: clock.now() });
  consent.propose("book", READ_BACK, (state) => states.push(state));
  play("first");
  return { consent, clock, call, states, errors, play, finish, says };
}

test.each([
  ["a yes", "accepted", ({ says }) => says("Yes.")],
  ["a no", "void", ({ says }) => says("No.")],
  ["a minute", "void", ({ clock }) => clock.advance(60_000)],
  ["the host", "void", ({ consent }) => consent.withdraw()],
  ["a third empty answer", "void", ({ says, play }) => [1, 2].map((id) => play(id, says("Um.").prompt)) && says("Um.")],
])("after %s the proposal is %s, and no report revives it", async (_, state, close) => {
  const parts = reading();
  const { consent, clock, states, play, finish, says } = parts;
  finish("first");
  await close(parts);
  const before = [...states];
  for (const id of ["first", "new"]) {
    play(id);
    finish(id);
    consent.interrupted();
    expect(says("Yes.")).toMatchObject({ kind: "void" });
  }
  expect([states, states.at(-1), consent.open, clock.pendingTimers]).toEqual([before, state, undefined, 0]);
});

test("a new proposal voids the last, whose read-back does not count for it", () => {
  const { consent, states, finish, says } = reading();
  consent.propose("cancel", "Shall I cancel it?", (state) => states.push(`second ${state}`));
  finish("first");
  expect(says("Yes.")).toMatchObject({ kind: "ask-again", text: "Shall I cancel it?" });
  expect(states).toEqual(["reading", "void", "second reading"]);
});

test("a late report that the read-back was heard does not undo other speech", () => {
  const { consent, finish, says } = reading();
  consent.playing("other");
  finish("first");
  expect(says("Yes.")).toMatchObject({ kind: "ask-again", text: READ_BACK });
});

test("an answer is judged in the call's present language, and one that throws voids the proposal", () => {
  const { call, states, errors, finish, says } = reading();
  finish("first");
  const error = new Error("No such word");
  call.language = {
    ...english,
    classifyConsent() {
      throw error;
    },
  };
  expect([says("Yes."), states.at(-1), errors]).toMatchObject([{ kind: "void", refused: true }, "void", [error]]);
});
