import { reply, type Tool, tool } from "holdline";

export function clinicInfo(): Tool {
  return tool({
    name: "clinic_info",
    description:
      "Use when the caller asks about opening hours, the address or what to bring. Never use it to find a slot.",
    examples: [
      "What are your hours?",
      "When do you close?",
      "What is your address?",
      "Where are you located?",
      "What should I bring?",
    ],
    run: () =>
      reply("We're at twelve Maple Street, open weekdays from eight to five. Please bring your insurance card."),
  });
}
