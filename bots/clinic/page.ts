import type { ServeOptions } from "holdline";
import { FAULTS, type Fault } from "./api.js";
import type { ClinicClient } from "./client.js";

export function clinicPage(clinic: ClinicClient): ServeOptions["page"] {
  return {
    title: "Maple Street Clinic",
    intro: "Book as Maria Garcia, a made-up patient born on March 4, 1985. Then slow the backend down, or break it.",
    // Its patients are made up.
    secret: false,
    suggestions: [
      "Is Doctor Lee free on Tuesday?",
      "I'll take the two thirty.",
      "My name is Maria Garcia.",
      "March fourth, 1985.",
      "I need to cancel my appointment.",
    ],
    controls: [
      {
        label: "Backend latency",
        choices: ["0 s", "0.2 s", "2 s", "4 s", "8 s"],
        get: async () => `${(await clinic.controls()).latencySecs} s`,
        async set(choice) {
          await clinic.controls({ latencySecs: parseFloat(choice) });
        },
      },
      {
        label: "Backend fault",
        choices: FAULTS,
        get: async () => (await clinic.controls()).fault,
        async set(choice) {
          await clinic.controls({ fault: choice as Fault });
        },
      },
    ],
    panels: [
      {
        title: "Text outbox",
        empty: "A text goes out after each booking.",
        items: async () => (await clinic.outbox()).map(({ phone, body }) => `To ${phone}: ${body}`),
      },
    ],
  };
}
