import { reply } from "holdline";
import { asking, phrases, using } from "../http-tool/helpers.js";
import { until } from "../server/helpers.js";
import { BOOK, connected, httpClinic, stdioClinic } from "./helpers.js";

describe.each([
  ["HTTP", () => httpClinic()],
  ["HTTP with sessions", () => httpClinic({ sessions: true })],
  ["stdio", async () => stdioClinic()],
])("over %s", (_, start) => {
  async function setUp(forBook = {}, forFind = {}) {
    const server = await start();
    const tools = { book: { ...BOOK, ...forBook }, "slots.find": { timeoutSecs: 20, ...forFind } };
    const all = await connected({ ...server.options, tools });
    const ran = (tool) => server.events().filter((event) => event.tool === tool);
    const cancelled = () => server.events().flatMap((event) => event.cancelled ?? []);
    return { server, all, find: all[0], book: all[1], ran, cancelled };
  }

  test("a read gives the model its data, and a write waits for a yes", async () => {
    let key;
    const { find, book, ran } = await setUp({
      result: ({ code }, _args, context) => ((key = context.idempotencyKey), reply(`Your code is ${code}.`)),
    });
    const found = await using(find, { day: "Friday" });
    expect(found.outcome).toEqual({ status: "ok", result: { day: "Friday", free: ["nine"] } });
    expect(ran("find")[0].key).toBeUndefined();

    const no = await asking(book, { day: "Monday" });
    expect(await no.listen()).toBe("Day: Monday. Shall I book it?");
    await no.says("No.");
    await no.listen();

    expect(await using(book, { day: "Friday" })).toMatchObject({ said: "Your code is seven.", state: "done" });
    expect(key).toMatch(/^[\da-f]{32}$/);
    expect(ran("book")).toMatchObject([{ day: "Friday", key }]);
  });

  test.each([
    ["its deadline", async () => {}, phrases.timeout],
    ["a barge-in", (call) => call.says("Actually, forget about that one."), "The model speaks."],
  ])("%s cancels a read on the server, and leaves no request open", async (_, act, said) => {
    const { server, find, ran, cancelled } = await setUp();
    const call = await asking(find, { day: "hang" }, { waitForTools: false });
    await call.clock.advance(2000);
    await until(() => ran("find").length);
    await act(call);
    expect(await call.listen()).toBe(said);
    await until(() => cancelled().includes("find"));
    await until(() => (server as any).received?.every(({ closed }) => closed) ?? true);
    expect((await using(find, { day: "Friday" })).outcome.status).toBe("ok");
  });

  test("a write is not cancelled by a barge-in or its deadline, but is a minute later", async () => {
    const { find, book, ran, cancelled } = await setUp();
    const call = await asking(book, { day: "hang" }, { waitForTools: false });
    await call.listen();
    await call.says("Yes.");
    await call.clock.advance(2000);
    await until(() => ran("book").length);
    await call.says("Also, where can I park the car?");
    expect(await call.listen()).toContain(phrases.unknown);
    await using(find, { day: "Friday" });
    expect(cancelled()).toEqual([]);
    await call.clock.advance(60_000);
    await until(() => cancelled().includes("book"));
    expect(ran("book")).toHaveLength(1);
  });

  test("an error's text is logged less our key, is never spoken, and refuses only through `refusal`", async () => {
    const refusal = (text) => (text === "slot_taken" ? "That slot has gone." : undefined);
    const { find, book } = await setUp({ refusal });
    const errors = [expect.stringMatching(/SQLSTATE 23505 with \[key\]$/)];
    expect(await using(find, { day: "throw" })).toMatchObject({ outcome: { say: phrases.failure }, errors });
    expect(await using(book, { day: "throw" })).toMatchObject({ said: phrases.unknown, state: "unknown", errors });
    expect(await using(book, { day: "taken" })).toMatchObject({ said: "That slot has gone.", state: "refused" });
  });

  test("a result past the limit fails its own call only", async () => {
    const { find, book } = await setUp();
    const errors = [expect.stringContaining("larger than 1048576 bytes")];
    expect(await using(find, { day: "huge" })).toMatchObject({ said: phrases.failure, errors });
    expect((await using(book, { day: "Friday" })).state).toBe("done");
  });

  test("a server that dies in a write leaves it unknown, and `reconcile` reads from the next one", async () => {
    let restarted;
    const { server, book, ran } = await setUp({
      async reconcile(_args, { read }) {
        await (restarted ??= server.start());
        return reply(`You have ${(await read("slots.find", { day: "Friday" })).free[0]}.`);
      },
    });
    const { call, said, errors } = await using(book, { day: "crash" });
    expect([call.states, said]).toEqual([["running", "unknown", "done"], expect.stringMatching(/You have nine\.$/)]);
    expect(errors).toEqual([expect.stringMatching(/The call to the MCP server .* failed/)]);
    expect(ran("book")).toHaveLength(1);
  });

  test("progress is spoken in the user's words", async () => {
    let seen;
    const { find } = await setUp({}, { progress: (update) => ((seen = update), "Halfway there.") });
    const call = await asking(find, { day: "hang" }, { waitForTools: false });
    await call.clock.advance(2000);
    expect(await until(() => seen)).toEqual({ progress: 1, total: 2, message: "SELECT * FROM slots" });
    await call.listen();
    expect(call.heard).toContainEqual({ kind: "filler", text: "Halfway there." });
  });

  test("after `close`, a write is not done and nothing connects", async () => {
    const { all, book, server } = await setUp();
    const before = server.events().length;
    await all.close();
    expect(await using(book, { day: "Friday" })).toMatchObject({ state: "not-done", said: phrases.notDone });
    expect(server.events()).toHaveLength(before);
  });
});
