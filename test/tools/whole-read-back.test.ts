import { httpTool, reply } from "holdline";
import { replay } from "holdline/testing";
import { z } from "zod";
import { record } from "../replay/helpers.js";
import { ask, dial, diary, lastRequest, outcomes, slowRead, use } from "../scenarios/helpers.js";
import { spanish } from "../speech/spanish.js";

const anything = z.looseObject({});
const toPayee = ({ payee }) => `That is a payment to ${payee}. Shall I send it?`;

async function heard(readBack, args, options = {}, bot = {}) {
  const { tool } = diary(0, { parameters: anything, readBack, ...options });
  const call = await dial({ tools: [tool], ...bot }, [use("book", args), "I cannot."]);
  const text = await ask(call, "pay it please");
  const spoken = call.frames.filter((frame) => "rawText" in frame).map((frame) => frame.text);
  return { call, text, spoken: spoken.join(" ") };
}
const added = async (readBack, args, options?) =>
  /to Acme\. ?(.*?) ?Shall I send it\?$/.exec((await heard(readBack, { payee: "Acme", ...args }, options)).text)?.[1];

describe("an argument that readBack leaves out", () => {
  test("is heard before the question, is what runs, and replays", async () => {
    const { tool, runs } = diary(0, { parameters: anything, readBack: toPayee, result: () => reply("Paid.") });
    const args = { payee: "Acme", amount: 9000 };
    const { bot, recording } = await record({ tools: [tool] }, [use("book", args)], async (call) => {
      expect(await ask(call, "pay Acme")).toBe("That is a payment to Acme. Amount: 9000. Shall I send it?");
      expect(await ask(call, "yes")).toBe("Paid.");
    });
    expect(runs.map((run) => run.args)).toStrictEqual([args]);
    expect((await replay(recording, bot)).diff).toBeUndefined();
  });

  test.each([
    [{ sendNow: true, save_card: false }, "Send now: yes. Save card: no."],
    [{ to: { bank: "First", branch: 0 } }, "To bank: First. To branch: 0."],
    [{ days: ["Monday", "Friday"] }, "Days: Monday, Friday."],
    [{ items: [{ name: "tea" }, { name: "jam" }] }, "Items 1 name: tea. Items 2 name: jam."],
    [{ note: "", end: null, tags: [] }, ""],
    [{ kind: "payment" }, ""],
    [{ cc: "Acme" }, "Cc: Acme."],
    [{ account_id: "a7" }, "Account id: a7."],
    [{ reasoning: "it is due" }, "Reasoning, it is due."],
  ])("%j", async (args, expected) => expect(await added(toPayee, args)).toBe(expected));

  test.each([
    ["a rest", ({ payee, ...rest }) => toPayee({ payee, rest })],
    ["a spread", (args) => toPayee({ ...args })],
    ["JSON", (args) => toPayee(JSON.parse(JSON.stringify(args)))],
    ["a clone", (args) => toPayee(structuredClone(args))],
    ["a check", async ({ payee, amount }) => (amount > 10_000 ? "" : toPayee({ payee }))],
  ])("is not said by %s", async (_how, readBack) => {
    expect(await added(readBack, { amount: 9000 })).toBe("Amount: 9000.");
  });

  test("is not said by a check, though other arguments put numbers in the read-back", async () => {
    const readBack = ({ account, on, amount }) => (amount > 10_000 ? "" : `Pay ${account} on March ${+on.slice(8)}?`);
    const { text } = await heard(readBack, { account: "4471", on: "2027-03-04", amount: 9000 });
    expect(text).toBe("Amount: 9000. Pay 4471 on March 4?");
  });

  test("is added though the same number is there by chance, and so is the unread part of a list", async () => {
    const { text } = await heard(({ hour, days }) => `${days[0]} at ${hour} with Dr. Lee?`, {
      hour: 2,
      guests: 2,
      days: ["Monday", "Friday"],
    });
    expect(text).toBe("Guests: 2. Days: Friday. Monday at 2 with Dr. Lee?");
  });

  test("may be a default, private, or made by the schema", async () => {
    const parameters = z.object({
      payee: z.string(),
      currency: z.string().default("euros"),
      born: z.string().meta({ title: "Date of birth" }),
      tags: z.array(z.string()).transform((tags) => new Set(tags)),
    });
    expect(await added(toPayee, { born: "1990", tags: ["red"] }, { parameters, pii: ["born"] })).toBe(
      "Currency: euros. Date of birth: 1990. Tags: red.",
    );
  });

  test("is added by an httpTool, and in another language", async () => {
    const options = { name: "book", description: "Pays.", effect: "write", url: "http://127.0.0.1/pay" } as const;
    const pay = httpTool({ ...options, parameters: anything, readBack: () => "Es para Acme. ¿Lo pago?" });
    const call = await dial({ tools: [pay], language: spanish }, [use("book", { importe: 90, clave: "7*" })]);
    expect(await ask(call, "pague")).toBe("Es para Acme. Importe: 90. Clave: 7 *. ¿Lo pago?");
  });
});

describe("nothing is added", () => {
  test("for values that are put in other words", async () => {
    const readBack = (args) => {
      const { cents, fast, day, payee } = { ...args, cents: args.cents, fast: args.fast, day: args.day };
      return `Pay ${payee} $${cents / 100} ${fast ? "by wire" : "by post"} on ${["Sunday", "Monday"][day]}?`;
    };
    const { text } = await heard(readBack, { payee: "Acme", cents: 9050, fast: true, day: 1 });
    expect(text).toBe("Pay Acme $90.5 by wire on Monday?");
  });

  test("for `unspoken` and `issued` arguments, or an id that a tool gave as silent", async () => {
    const parameters = z.object({ slot: z.string(), room_id: z.string(), trace: z.object({ n: z.number() }) });
    const { tool } = diary(0, { parameters, issued: ["slot"], unspoken: ["trace"], readBack: () => "Book it?" });
    const look = slowRead(0, { result: () => reply("One is free.", { silent: { slot: "s_1", room_id: "r_2" } }) });
    const script = [use("look"), use("book", { slot: "s_1", room_id: "r_2", trace: { n: 4 } })];
    const call = await dial({ tools: [tool, look.tool] }, script);
    await ask(call, "what is free");
    expect(await ask(call, "take that one")).toBe("Book it?");
  });

  test("`unspoken` must name a parameter", () => {
    expect(() => diary(0, { unspoken: ["nope"] })).toThrow('`unspoken` names "nope"');
  });
});

describe("the marks in a value", () => {
  test.each([
    ["*72#", "star seven two pound"],
    ["*72", "star seven two"],
    ["72*", "seventy two star"],
    ["*72*", "star seventy two star"],
    ["4821#", "four eight two one pound"],
    ["+5", "plus five"],
    ["-5", "minus five"],
    ["-v", "minus v"],
    ["A/B", "A slash B"],
    ["12/345", "twelve slash three hundred forty five"],
    ["C#", "C pound"],
    ["jo_smith", "jo underscore smith"],
    ["007", "zero zero seven"],
    ["3/4/2027", "March fourth, twenty twenty seven"],
    ["$5", "five dollars"],
    ["O'Neil-Smith", "O'Neil-Smith"],
  ])("%s is said as %s", async (value, words) => {
    expect((await heard(({ code }) => `Shall I set ${code}?`, { code: value })).spoken).toContain(
      `Shall I set ${words}?`,
    );
    expect((await heard(() => "Shall I set it?", { code: value })).spoken).toContain(`Code: ${words}.`);
  });

  test("an underscore in one of the schema's own words is a space", async () => {
    const parameters = z.object({ kind: z.enum(["follow_up"]) });
    const { spoken } = await heard(({ kind }) => `A ${kind}?`, { kind: "follow_up" }, { parameters });
    expect(spoken).toContain("A follow up?");
  });
});

test.each([
  ["its own text", () => "1 ".repeat(250_000), {}],
  ["an argument", toPayee, { payee: "Acme", notes: Array(50_000).fill("a/b") }],
])("a read-back that %s makes too long is not proposed", async (_what, readBack, args) => {
  const { call, text } = await heard(readBack, args);
  expect([text, outcomes(lastRequest(call))]).toMatchObject(["I cannot.", [{ status: "invalid" }]]);
  expect(call.errors.join()).toContain("over 4000 characters");
});
