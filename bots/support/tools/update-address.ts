import { refused, reply, type Tool, tool } from "holdline";
import { sayDigits } from "holdline/speech";
import { z } from "zod";
import { noSuchOrder, orderNumber } from "../orders.js";
import type { OrderStore } from "../store.js";

const CHANGED = "Done. Your order will go to the new address.";
const TOO_LATE = "That order was already delivered. For more help, say specialist.";

export function updateAddress(store: OrderStore): Tool {
  return tool({
    name: "update_address",
    effect: "write",
    description:
      "Use when the caller wants an order sent to a different address. Never use it with an address that they did not give.",
    examples: [
      "I need to change my delivery address.",
      "Can you send it somewhere else?",
      "Ship my order to 10 Park Road.",
      "I've moved house.",
      "The shipping address is wrong.",
      "Please update my address.",
    ],
    parameters: z.object({
      order_number: orderNumber,
      address: z.string().trim().min(5).max(200).meta({ ask: "What is the new address?" }),
    }),
    pii: ["address"],
    filler: ["Changing that now.", "Still saving the address."],
    errors: {
      failure: "The address was not changed. Try again, or say specialist to reach a person.",
      unknown: "I can't tell yet whether the address changed. Hold on, or say specialist to reach a person.",
    },

    // There is no idempotencyKey here: going back to an earlier address is a new change.
    readBack({ order_number, address }) {
      const order = store.peek(order_number);
      if (!order) throw noSuchOrder(order_number);
      if (order.status === "delivered") throw refused(TOO_LATE);
      return `I'll send order ${sayDigits(order_number)} to ${address}. Shall I make that change?`;
    },

    async run({ order_number, address }, { signal, idempotencyKey }) {
      if (!(await store.changeAddress(order_number, address, idempotencyKey, signal))) throw refused(TOO_LATE);
      return reply(CHANGED);
    },

    reconcile(_args, { idempotencyKey }) {
      const state = store.changeState(idempotencyKey);
      if (state === "done") return reply(CHANGED);
      // "not-done" is safe only because this store is in the process, so no request can still be on its way to it.
      return state === "pending" ? "unknown" : "not-done";
    },
  });
}
