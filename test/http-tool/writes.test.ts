import { defineBot, english, refused, reply } from "holdline";
import { parseRecording, replay } from "holdline/testing";
import { until } from "../server/helpers.js";
import { answer, asking, backend, phrases, using, write } from "./helpers.js";

const TAKEN = { 409: "That slot has just gone." };
const throwing = (error) => () => Promise.reject(error);

test("nothing is sent before the yes, or after a no", async () => {
  const { url, requests } = await backend();
  const call = await asking(write(url));
  expect(await call.listen()).toBe("Id: a1. Shall I book it?");
  await call.says("No.");
  await call.listen();
  expect(requests).toEqual([]);
});

test.each([
  ["a 200", answer(200, { id: 7 }), {}, "done", "The model speaks."],
  ["a 204", answer(204), { result: () => reply("Booked.") }, "done", "Booked."],
  ["a 200 that says no", answer(200, { ok: false }), { result: throwing(refused("Full.")) }, "refused", "Full."],
  ["a 200 with no errors", answer(200, { id: 7, errors: [], error: null }), {}, "done", "The model speaks."],
  ["a 404", answer(404, "<html>Cannot POST</html>"), {}, "refused", phrases.notFound],
  ["a 422", answer(422, { idempotency_key: "k", error: "past" }), {}, "refused", phrases.refused],
  ["a listed 409", answer(409, { error: "taken" }), { statuses: TAKEN }, "refused", TAKEN[409]],
  ["a 401", answer(401), {}, "not-done", phrases.notDone],
  ["a 421, which fetch would repeat", answer(421), {}, "not-done", phrases.notDone],
  ["a 429", answer(429, "", { "retry-after": "0" }), { errors: { failure: "Too busy." } }, "not-done", "Too busy."],
])("%s settles a write, with no reconcile", async (_, respond, options, state, said) => {
  const { url, requests } = await backend(respond);
  const result = await using(write(url, { ...options, reconcile: () => reply("Reconciled.") }));
  expect(result).toMatchObject({ state, said, errors: { length: state === "not-done" ? 1 : 0 } });
  expect(requests).toHaveLength(1);
});

test.each([
  ...[500, 502, 503, 504, 408, 499, 202, 409].map((status) => [`a ${status}`, answer(status, {}), {}]),
  ...[301, 302, 303, 307, 308].map((status) => [`a ${status}`, answer(status, "", { location: "/again" }), {}]),
  ["a listed 409 with Retry-After", answer(409, {}, { "retry-after": "1" }), { statuses: TAKEN }],
  ["a listed 409 about the key", answer(409, { error: { code: "idempotency_key_in_use" } }), { statuses: TAKEN }],
  ["a 409 that its function passes over", answer(409), { statuses: { 409: () => undefined } }],
  ["a 422 about the key", answer(422, "This Idempotency-Key was used before"), {}],
  ["a 422 whose web page is about the key", answer(422, "<html>Idempotency key in use</html>"), {}],
  [
    "a listed 409 that is cut off",
    (response) => response.writeHead(409).write("{", () => response.destroy()),
    { statuses: TAKEN },
  ],
  ["a 200 with a stack trace", answer(200, "<br /><b>Fatal error</b>: Uncaught PDOException"), {}],
  ["a 200 with a login page after a comment", answer(200, "<!-- v2 --><html>Sign in</html>"), {}],
  ["a dropped connection", (response) => response.destroy(), {}],
  ["a 200 that is too big", answer(200, "12345"), { maxResponseBytes: 4 }],
  ["a 200 with broken JSON", answer(200, '{"ok":fal'), {}],
  ["a 200 with a web page", answer(200, "<html>Sign in</html>"), {}],
  ["a `result` that throws", answer(201, {}), { result: (body) => body.booking.id }],
] as any[])("%s leaves a write unknown, to be reconciled and never sent again", async (_, respond, options) => {
  const { url, requests } = await backend(respond);
  const { call, said } = await using(write(url, { ...options, reconcile: () => reply("Booked.") }));
  expect([call.states, said]).toEqual([["running", "unknown", "done"], expect.stringMatching(/Booked\.$/)]);
  await call.clock.advance(10_000);
  expect(requests).toHaveLength(1);
});

test("a kept-alive connection that drops is unknown too", async () => {
  const { url, requests } = await backend((response) => (requests.length > 1 ? response.destroy() : response.end()));
  await using(write(url));
  expect(await using(write(url))).toMatchObject({ state: "unknown", said: phrases.unknown });
  expect(requests).toHaveLength(2);
});

test("a write that could not be sent is not done, is logged, and replays so", async () => {
  const { url, stop, requests } = await backend();
  const noToken = await using(write(url, { headers: throwing(new Error("The vault is down")) }));
  expect(noToken).toMatchObject({ state: "not-done", errors: [expect.stringContaining("The vault is down")] });
  const noTls = await using(write(url.replace("http", "https")));
  expect([noTls.state, requests]).toEqual(["not-done", []]);

  await stop();
  const { call, ...down } = await using(write(url), undefined, { record: true });
  expect(down).toMatchObject({ state: "not-done", said: phrases.notDone, errors: [expect.stringMatching(/REFUSED/)] });
  await call.hangUp();
  expect((await replay(parseRecording(call.recording), defineBot({ tools: [write(url)] }))).diff).toBeUndefined();
});

test("a write's refusal is in the bot's language", async () => {
  const { url } = await backend(answer(400));
  const language = { ...english, phrases: { ...phrases, refused: "Impossible." } };
  expect((await using(write(url), undefined, {}, { language })).said).toBe("Impossible.");
});

test("a write outlives its deadline and a barge-in, and its late answer is spoken", async () => {
  let finish;
  const { url, requests } = await backend((response) => (finish = () => answer(201, {})(response)));
  const call = await asking(write(url, { timeoutSecs: 5, result: () => reply("Booked.") }), undefined, {
    waitForTools: false,
  });
  await call.listen();
  await call.says("Yes.");
  await call.clock.advance(2000);
  await until(() => finish);
  await call.says("Also, where can I park the car?");
  expect(await call.listen()).toContain(phrases.unknown);
  finish();
  await until(() => call.states.includes("done"));
  expect(await call.listen()).toContain("Booked.");
  expect(requests).toHaveLength(1);
});

test.each([{ ok: false }, { errors: [{ message: "full" }] }, { status: "FAILED" }])(
  "with no `result`, a 200 with %j is unknown",
  async (body) => {
    const { url } = await backend(answer(200, body));
    expect(await using(write(url))).toMatchObject({ state: "unknown", said: phrases.unknown });
  },
);
