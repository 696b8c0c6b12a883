import { defineBot, endCallTool, notFound, reply, tool } from "holdline";
import { z } from "zod";

/** camelCase names, an id that several tools need, a list of ids, money and plain results. */
export function energy() {
  const done: [string, object][] = [];
  const accountId = z.string().meta({ from: "findAccount" });
  const write = (name: string, say: string) => (args: object) => reply(done.push([name, args]) ? say : "");
  const tools = [
    tool({
      name: "findAccount",
      description: "Finds the caller's account.",
      examples: ["My account number is 123456."],
      parameters: z.object({ accountNumber: z.string().regex(/^\d{6}$/), zipCode: z.string().regex(/^\d{5}$/) }),
      run({ accountNumber }) {
        if (accountNumber !== "482913") throw notFound("I can't find that account. What is the account number?");
        return reply("I have your account.", { silent: { accountId: "acc_71" } });
      },
    }),
    tool({
      name: "getBalance",
      description: "Tells the caller what they owe.",
      examples: ["How much do I owe?", "What's my balance?", "When is my bill due?"],
      parameters: z.object({ accountId }),
      issued: ["accountId"],
      run: () => ({ invoiceId: "inv_9", balance: "$84.20", dueDate: "2027-03-15", autopay: false, tariff: "E7" }),
    }),
    tool({
      name: "payBill",
      effect: "write",
      description: "Takes a payment.",
      examples: ["I want to pay my bill.", "Make a payment of fifty dollars."],
      parameters: z.object({
        accountId,
        amount: z.number().positive().max(5000),
        method: z.enum(["credit_card", "bank_transfer"]),
        emailReceipt: z.boolean().default(false),
      }),
      issued: ["accountId"],
      readBack: ({ amount, method }) => `Pay $${amount} by ${method.replace("_", " ")}?`,
      run: write("payBill", "It's paid."),
    }),
    tool({
      name: "submitReading",
      effect: "write",
      description: "Records a meter reading.",
      examples: ["I'd like to give a meter reading.", "My gas meter says 4410."],
      parameters: z.object({
        accountId,
        fuel: z.enum(["gas", "electricity"]),
        reading: z.int().min(0),
        takenOn: z.iso.date().meta({ past: true, ask: "When did you take it?" }),
      }),
      issued: ["accountId"],
      readBack: ({ fuel, reading, takenOn }) => `That's ${reading} for ${fuel} on ${takenOn}. Is that right?`,
      run: write("submitReading", "It's recorded."),
    }),
    tool({
      name: "listPlans",
      description: "Lists the plans on sale.",
      examples: ["What plans do you have?", "Is there a cheaper tariff?"],
      run: () =>
        reply("We have Green Saver at $40, Night Owl at $35 and Fixed Two Year at $52.", {
          silent: {
            plans: [
              { planId: "pl_a", name: "Green Saver", price: 40 },
              { planId: "pl_b", name: "Night Owl", price: 35 },
              { planId: "pl_c", name: "Fixed Two Year", price: 52 },
            ],
          },
        }),
    }),
    tool({
      name: "switchPlan",
      effect: "write",
      description: "Moves the account to another plan.",
      examples: ["I want to switch my plan.", "Put me on that one."],
      parameters: z.object({ accountId, planId: z.string().meta({ from: "listPlans" }), startDate: z.iso.date() }),
      issued: ["accountId", "planId"],
      readBack: ({ startDate }) => `Switch from ${startDate}?`,
      run: write("switchPlan", "You're switched."),
    }),
    tool({
      name: "reportFault",
      effect: "write",
      description: "Reports an outage or a fault.",
      examples: ["My power is out.", "I want to report a problem."],
      parameters: z.object({
        zipCode: z.string().regex(/^\d{5}$/),
        details: z.string().meta({ ask: "What has happened?" }),
        callbackPhone: z.string().regex(/^\d{3}-\d{3}-\d{4}$/),
      }),
      readBack: ({ details, callbackPhone }) =>
        `I have: ${details}, and your number is ${callbackPhone}. Shall I send it?`,
      run: write("reportFault", "It's reported."),
    }),
    endCallTool(),
  ];
  return { bot: defineBot({ instructions: "You answer an energy line.", greeting: "Volt Energy.", tools }), done };
}
