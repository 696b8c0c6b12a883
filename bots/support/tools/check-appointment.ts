import { reply, type Tool, tool } from "holdline";
import { sayDate, sayTime } from "holdline/speech";
import { z } from "zod";
import { lookupErrors, noSuchOrder, orderNumber } from "../orders.js";
import type { OrderStore } from "../store.js";

export function checkAppointment(store: OrderStore): Tool {
  return tool({
    name: "check_appointment",
    description:
      "Use when the caller asks when their installation appointment is. Never use it to make, move or cancel one.",
    examples: [
      "When is my appointment?",
      "What time is the technician coming?",
      "Can you check my installation date?",
      "Is the installer still scheduled?",
    ],
    parameters: z.object({ order_number: orderNumber }),
    filler: ["Let me check the calendar.", "Looking up your appointment."],
    errors: lookupErrors,
    async run({ order_number }, { signal }) {
      const order = await store.find(order_number, signal);
      if (!order) throw noSuchOrder(order_number);
      if (!order.installation) return reply("That order has no appointment. Would you like a specialist?");
      const day = sayDate(order.installation.date, { weekday: true, year: false });
      return reply(`Your ${order.item} will be installed on ${day}, at ${sayTime(order.installation.time)}.`);
    },
  });
}
