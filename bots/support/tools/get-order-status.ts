import { reply, type Tool, tool } from "holdline";
import { sayDate } from "holdline/speech";
import { z } from "zod";
import { lookupErrors, noSuchOrder, orderNumber } from "../orders.js";
import type { OrderStore } from "../store.js";

export function getOrderStatus(store: OrderStore): Tool {
  return tool({
    name: "get_order_status",
    description:
      "Use when the caller asks where an order is or when it will arrive. Never use it for an installation appointment.",
    examples: [
      "Where is my order?",
      "What's the status of order 12345?",
      "Has my package shipped yet?",
      "When will my delivery arrive?",
      "What I bought hasn't come yet.",
      "I'd like to track a purchase.",
    ],
    parameters: z.object({ order_number: orderNumber }),
    filler: ["Let me find that order.", "Checking on it now."],
    errors: lookupErrors,
    async run({ order_number }, { signal }) {
      const order = await store.find(order_number, signal);
      if (!order) throw noSuchOrder(order_number);
      const day = sayDate(order.date, { weekday: true, year: false });
      if (order.status === "delivered") return reply(`Your ${order.item} was delivered on ${day}.`);
      return reply(`Your ${order.item} is ${order.status}. It should arrive on ${day}.`);
    },
  });
}
