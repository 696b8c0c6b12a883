import { defineBot, notFound, reply, tool } from "holdline";
import { z } from "zod";

const hours = { Monday: "nine to five", Tuesday: "nine to five", Saturday: "ten to two" };
const days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const openingHours = tool({
  name: "opening_hours",
  description: "Use when the caller asks when the shop is open. Never guess the hours.",
  examples: ["When are you open on Monday?", "What are your opening hours?"],
  parameters: z.object({ day: z.enum(days).meta({ ask: "Which day?" }) }),
  run({ day }) {
    if (!hours[day]) throw notFound(`We are closed on ${day}.`);
    return reply(`On ${day} we are open from ${hours[day]}.`);
  },
});

export default defineBot({
  instructions: "You answer the phone for a bicycle shop.",
  greeting: "Hello, how can I help?",
  tools: [openingHours],
});
