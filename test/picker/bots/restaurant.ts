import { defineBot, notFound, reply, tool } from "holdline";
import { z } from "zod";

/** Few `.meta()` keys, a required date and time, and offers that have no label. */
export function restaurant() {
  const tables = new Map<string, object>();
  const reserved: object[] = [];
  const cancelled: string[] = [];
  const tools = [
    tool({
      name: "find_table",
      description: "Use when the caller wants a table. Never use it to reserve one.",
      examples: ["Do you have a table for two tonight?", "I'd like to make a reservation.", "Can we come for dinner?"],
      parameters: z.object({
        party_size: z.int().min(1).max(12),
        date: z.iso.date(),
        time: z.iso.time(),
        seating: z.enum(["indoor", "patio", "bar"]).default("indoor"),
      }),
      run(args) {
        const options = ["by the window", "in a booth"].map((spot) => {
          const table_id = `tbl_${tables.size + 100}`;
          tables.set(table_id, { ...args, time: args.time.slice(0, 5), spot });
          return { table_id, spot };
        });
        return reply("I have one by the window and one in a booth. Which do you prefer?", { silent: { options } });
      },
    }),
    tool({
      name: "reserve_table",
      effect: "write",
      description: "Use once the caller has chosen a table.",
      examples: ["Reserve it.", "We'll take that table."],
      parameters: z.object({
        table_id: z.string().meta({ from: "find_table" }),
        guest_name: z.string().meta({ ask: "What name is it under?" }),
        high_chair: z.boolean().meta({ ask: "Do you need a high chair?" }),
      }),
      issued: ["table_id"],
      readBack: (args) =>
        `A table for ${args.guest_name}, ${args.high_chair ? "with" : "without"} a high chair. Shall I reserve it?`,
      run({ table_id, ...args }) {
        reserved.push({ ...tables.get(table_id), ...args });
        return reply("It's reserved.");
      },
    }),
    tool({
      name: "cancel_reservation",
      effect: "write",
      description: "Use when the caller wants to cancel a reservation.",
      examples: ["I need to cancel my reservation.", "We can't come after all."],
      parameters: z.object({ confirmation_code: z.string().regex(/^[A-Z]{2}\d{3}$/) }),
      readBack({ confirmation_code }) {
        if (confirmation_code === "ZZ999") throw notFound("I can't find that code. Could you say it again?");
        return `Cancel reservation ${confirmation_code}?`;
      },
      run: ({ confirmation_code }) => reply(cancelled.push(confirmation_code) ? "It's cancelled." : ""),
    }),
    tool({
      name: "opening_hours",
      description: "Use when the caller asks when the restaurant is open.",
      examples: ["What time do you close?", "Are you open on Sunday?"],
      parameters: z.object({ date: z.iso.date().optional() }),
      run: () => ({ opens: "5 PM", closes: "11 PM" }),
    }),
  ];
  return {
    bot: defineBot({ instructions: "You take reservations.", greeting: "Luigi's.", tools }),
    reserved,
    cancelled,
  };
}
