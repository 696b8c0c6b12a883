import type { ServeOptions } from "holdline";
import { FAULTS, type Fault, type OrderStore } from "./store.js";

export function supportPage(store: OrderStore): ServeOptions["page"] {
  return {
    title: "Harbor Home support",
    intro: "Ask about one of the made-up orders. Then slow the order system down, or break it.",
    // Its orders are made up.
    secret: false,
    suggestions: [
      "Where is order 12345?",
      "I need to change my delivery address.",
      "When is my installation appointment?",
      "I'd like to talk to a specialist.",
    ],
    controls: [
      {
        label: "Backend latency",
        choices: ["0 s", "0.2 s", "2 s", "4 s", "8 s"],
        get: () => `${store.latencySecs} s`,
        set(choice) {
          store.latencySecs = parseFloat(choice);
        },
      },
      {
        label: "Backend fault",
        choices: FAULTS,
        get: () => store.fault,
        set(choice) {
          store.fault = choice as Fault;
        },
      },
    ],
    panels: [
      {
        title: "Orders",
        items: () =>
          store.orders.map(({ number, item, status, address }) => `${number}: ${item}, ${status}. ${address}`),
      },
    ],
  };
}
