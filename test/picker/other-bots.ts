import { z } from "zod";
import type { ToolOutcome } from "../../src/pipeline/conversation.js";
import { type FakeTool, reply } from "./simulation.js";

export function support(firstLookup?: ToolOutcome): FakeTool[] {
  const order_number = z
    .string()
    .regex(/^\d{5}$/)
    .meta({ ask: "What is your order number?" });
  const scripted = firstLookup ? [firstLookup] : [];
  const unknown: ToolOutcome = { status: "not_found", say: "I can't find that order. Would you like a specialist?" };
  return [
    {
      name: "get_order_status",
      description: "Use when the caller asks where an order is. Never use it to change one.",
      examples: ["Where is my order?", "Has my package shipped?", "When will my delivery arrive?"],
      parameters: z.object({ order_number }),
      run: (args) => scripted.pop() ?? (args.order_number === "99999" ? unknown : reply("It has shipped.")),
    },
    {
      name: "update_address",
      description: "Use when the caller wants an order sent elsewhere.",
      examples: ["I need to change my address.", "Send it somewhere else.", "I have moved."],
      parameters: z.object({ order_number, address: z.string().meta({ ask: "What is the new address?" }) }),
      readBack: ({ address }) => `I'll send it to ${address}. Shall I?`,
      run: () => reply("Done."),
    },
    {
      name: "check_appointment",
      description: "Use when the caller asks when their installation is.",
      examples: ["When is my appointment?", "What time is the technician coming?"],
      parameters: z.object({ order_number }),
      run: () => ({
        status: "ok",
        result: { visit_id: "v_77", day: "2027-03-09", window: "morning", confirmed: true, van: 4 },
      }),
    },
    {
      name: "specialist",
      description: "Use when the caller asks for a specialist or a person.",
      examples: ["I'd like to talk to a specialist.", "Can I speak to a person?"],
      run: () => reply("I'll put you through."),
    },
    {
      name: "end_call",
      description: "Use when the caller says goodbye.",
      examples: ["Goodbye.", "You can hang up now."],
      run: () => reply("Goodbye."),
    },
  ];
}

/** Two stations, a count, a flag, a code with letters, and offers that have no label. */
export function railway(): FakeTool[] {
  const station = z.enum(["Ashford", "Bristol Parkway", "Carlisle", "Durham"]);
  const trains = [
    { train_id: "t_1", departs: "08:15", service: "express", fare: 120 },
    { train_id: "t_2", departs: "17:45", service: "stopping", fare: 64 },
  ];
  return [
    {
      name: "findTrains",
      description: "Use when the caller asks about trains between two stations.",
      examples: ["When is the next train to Durham?", "I need to get to Ashford tomorrow."],
      parameters: z.object({ origin: station, destination: station, date: z.iso.date() }),
      run: () => reply("There is an express at 8:15 and a stopping train at 5:45. Which one?", { trains }),
    },
    {
      name: "buyTickets",
      description: "Use when the caller wants to buy tickets.",
      examples: ["I want to buy tickets.", "Reserve me a seat."],
      parameters: z.object({
        train_id: z.string().meta({ from: "findTrains" }),
        passengers: z.int().min(1).max(9),
        bicycle: z.boolean().meta({ ask: "Are you bringing a bicycle?" }),
      }),
      issued: ["train_id"],
      readBack: ({ passengers }) => `That's ${passengers} tickets. Shall I buy them?`,
      run: () => reply("They're yours."),
    },
    {
      name: "refund",
      description: "Use when the caller wants their money back.",
      examples: ["I'd like a refund.", "My train was cancelled and I want my money back."],
      parameters: z.object({ reference: z.string().regex(/^[A-Z]{2}-\d{4}$/) }),
      run: () => ({ status: "ok", result: [] }),
    },
  ];
}

/** Plain JSON Schema, with two enums of the same values, a nested object, free text and a past range. */
export function bank(): FakeTool[] {
  const account = { $ref: "#/$defs/account" };
  const $defs = { account: { type: "string", enum: ["checking", "savings", "credit_card"] } };
  const day = { type: "string", format: "date" };
  const object = (properties: object, required = Object.keys(properties)) => ({
    type: "object",
    properties,
    required,
    $defs,
  });
  return [
    {
      name: "move_money",
      description: "Moves money between the caller's accounts.",
      examples: ["I want to transfer some money.", "Move fifty dollars to savings."],
      parameters: object({
        from_account: account,
        to_account: account,
        amount: { type: "number", exclusiveMinimum: 0 },
      }),
      readBack: ({ amount }) => `Shall I move $${amount}?`,
      run: () => reply("It has moved."),
    },
    {
      name: "list_payments",
      description: "Lists recent payments.",
      examples: ["What did I spend last week?", "Read me my recent transactions."],
      parameters: object(
        { account: { ...account, default: "checking" }, period: { ...object({ start: day, end: day }), past: true } },
        ["period"],
      ),
      run: () => ({
        status: "ok",
        result: [
          { id: "x_1", shop: "Bakery", dollars: 4 },
          { id: "x_2", shop: "Garage", dollars: 60 },
        ],
      }),
    },
    {
      name: "request_callback",
      description: "Has an adviser ring the caller.",
      examples: ["Can someone call me back?", "Have an adviser ring me."],
      parameters: object({
        when: object({ day, time: { type: "string", format: "time" } }),
        topic: { type: "string" },
      }),
      run: () => reply("We'll ring you."),
    },
  ];
}
