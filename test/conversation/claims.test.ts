import { describe, expect, test } from "@jest/globals";
import { english, refused, reply } from "holdline";
import { replay } from "holdline/testing";
import { record } from "../replay/helpers.js";
import {
  ask,
  book,
  clock,
  contents,
  dial,
  diary,
  lastRequest,
  never,
  phrases,
  readBack,
  SLOT,
  slowRead,
  use,
} from "../scenarios/helpers.js";

const CLAIM = "I have booked your table.";
const tools = () => [diary().tool, slowRead(0).tool];

describe("a false claim", () => {
  test("is withheld and reported, and the model is asked again and told why", async () => {
    const call = await dial({ tools: tools() }, [`Certainly. ${CLAIM} See you on Friday!`, book("Friday")]);
    expect(await ask(call, "a table on Friday")).toBe(`Certainly. ${readBack("Friday")}`);
    expect(call.errors).toEqual([expect.stringContaining("not spoken")]);
    expect(lastRequest(call).messages.slice(-2)).toEqual([
      { role: "assistant", content: "Certainly." },
      { role: "system", content: expect.stringContaining("no tool has done it") },
    ]);
  });

  test("is withheld however it is chunked", async () => {
    const call = await dial({ tools: tools() }, [{ text: CLAIM.split("") }, "Which day?"]);
    expect(await ask(call, "a table please")).toBe("Which day?");
  });

  test("beside a proposal is withheld, and the read-back plays", async () => {
    const call = await dial({ tools: tools() }, [{ ...book("Friday"), text: CLAIM }]);
    expect(await ask(call, "a table on Friday")).toBe(readBack("Friday"));
  });

  test("made twice gets an apology, and the next turn has its own second request", async () => {
    const call = await dial({ tools: tools() }, [CLAIM, CLAIM, CLAIM, "Which day?"]);
    expect([await ask(call, "a table please"), await ask(call, "a table please")]).toEqual([
      phrases.modelFailed,
      "Which day?",
    ]);
  });

  test("in answer to a question about a read-back is withheld", async () => {
    const call = await dial({ tools: tools() }, [book("Friday"), CLAIM, "Not yet."]);
    await ask(call, "a table on Friday");
    expect(await ask(call, "is it booked already?")).toBe(`Not yet. ${readBack("Friday")}`);
  });

  test.each([
    ["was refused", () => Promise.reject(refused("It is full."))],
    ["is unknown", never],
  ])("is withheld after a write that %s", async (_, result) => {
    const call = await dial({ tools: [diary(0, { result }).tool] }, [book("Friday"), CLAIM, "I can't say."]);
    for (const words of ["a table on Friday", "yes"]) await ask(call, words);
    expect(await ask(call, "so that is that")).toBe("I can't say.");
  });

  test("of another action is withheld after a write that was done", async () => {
    const call = await dial({ tools: tools() }, [book("Friday"), "I've cancelled your booking.", "I can't do that."]);
    for (const words of ["a table on Friday", "yes"]) await ask(call, words);
    expect(await ask(call, "now cancel that")).toBe("I can't do that.");
  });

  test("replays", async () => {
    const made = await record({ tools: tools() }, [CLAIM, "Which day?"], (call) => ask(call, "a table please"));
    expect((await replay(made.recording, made.bot)).diff).toBeUndefined();
  });
});

test("a write that is done may be told", async () => {
  const call = await dial({ tools: [diary(0, { result: () => ({ table: 4 }) }).tool] }, [book("Friday"), CLAIM]);
  await ask(call, "a table on Friday");
  expect([await ask(call, "yes"), call.errors]).toEqual([CLAIM, []]);
});

test("what a read returned may be told", async () => {
  const look = slowRead(0, { result: () => ({ booking: { day: "Monday", status: "confirmed" } }) });
  const call = await dial({ tools: [diary().tool, look.tool] }, [use("look"), "You are booked for Monday."]);
  expect(await ask(call, "when am I due")).toBe("You are booked for Monday.");
});

test("a harmless clause is heard no later for the check", async () => {
  const firstSoundMs = async (language) => {
    async function* stream() {
      yield { type: "text", text: "Once you say yes, I " } as const;
      await clock.sleep(1000);
      yield { type: "text", text: "will book it. Which day?" } as const;
    }
    const call = await dial({ tools: tools(), language }, { name: "Slow", stream });
    await call.types("a table please");
    const askedAt = clock.now();
    expect(await call.listen()).toBe("Once you say yes, I will book it. Which day?");
    return call.sounds[0].startMs - askedAt;
  };
  expect(await firstSoundMs(english)).toBe(await firstSoundMs({ ...english, claimsFalsely: undefined }));
});

describe("a promise to look", () => {
  const PROMISE = "Let me check that for you.";

  test("with no tool call gets a second request", async () => {
    const call = await dial({ tools: tools() }, [PROMISE, use("look")]);
    expect(await ask(call, "what is free")).toBe(`${PROMISE} ${SLOT}`);
    expect(contents(lastRequest(call), "system").at(-1)).toContain("called no tool");
  });

  test("made twice ends in an apology, and not in silence", async () => {
    const call = await dial({ tools: tools() }, [PROMISE, "I'll look that up now."]);
    expect(await ask(call, "what is free")).toBe(`${PROMISE} I'll look that up now. ${phrases.modelFailed}`);
  });

  test("beside a call, or while a background tool runs, needs none", async () => {
    const slow = slowRead(30_000, {
      name: "slow",
      background: { say: "It has begun." },
      result: () => reply("Ready."),
    });
    const call = await dial({ tools: [slow.tool] }, [{ ...use("slow"), text: PROMISE }, PROMISE]);
    for (const words of ["start it", "and how is that going"]) await ask(call, words);
    expect(call.requests).toHaveLength(2);
  });
});
