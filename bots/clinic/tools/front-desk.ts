import { reply, type Tool, tool, transferTool } from "holdline";
import { sayDigits } from "holdline/speech";

const about = {
  name: "front_desk",
  description:
    "Use when the caller wants to reschedule or cancel an appointment, or asks for a person. Never use it for a new booking.",
  examples: [
    "I need to cancel my appointment.",
    "I have to move or reschedule my existing appointment.",
    "Can I change that to another time?",
    "I can't make it to my visit.",
    "When is my appointment?",
    "Let me talk to a person or an operator.",
    "I have a question about my bill or insurance.",
    "I need a prescription refilled.",
  ],
};

/** A transfer works only on a Twilio call with credentials. With nowhere to transfer to, it gives a made-up number. */
export function frontDesk(to: string | undefined): Tool {
  if (to) return transferTool({ ...about, to, say: "The front desk can help with that. I'll put you through." });
  return tool({
    ...about,
    run: () => reply(`The front desk can help with that. Please call ${sayDigits("555")}, ${sayDigits("0100")}.`),
  });
}
