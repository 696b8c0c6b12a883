import { defineBot, endCallTool } from "holdline";
import type { OrderStore } from "./store.js";
import { checkAppointment } from "./tools/check-appointment.js";
import { getOrderStatus } from "./tools/get-order-status.js";
import { specialist } from "./tools/specialist.js";
import { updateAddress } from "./tools/update-address.js";

const instructions = `You answer the support line of Harbor Home, which sells and installs appliances.
Speak in one or two short sentences, and ask one question at a time.
You can look up an order, change where it goes, and check its installation appointment.
For anything else, or when a lookup fails, offer a specialist.`;

export function supportBot(store: OrderStore, options: { specialist?: string } = {}): ReturnType<typeof defineBot> {
  return defineBot({
    name: "support",
    instructions,
    greeting: "Harbor Home support. How can I help?",
    // A filler as soon as a tool is named, and 2.5 s for a lookup.
    pacing: "eager",
    tools: [
      getOrderStatus(store),
      updateAddress(store),
      checkAppointment(store),
      specialist(options.specialist),
      endCallTool(),
    ],
  });
}
