import { reply, type Tool, tool, transferTool } from "holdline";
import { sayDigits } from "holdline/speech";

const about = {
  name: "front_desk",
  description:
    "Use when the caller wants to reschedule or cancel an appointment, or asks for a person. Never use it for a new booking.",
  examples: [
    "I need to cancel my appointment.",
    "Can I reschedule?",
    "I have to move my existing appointment.",
    "I can't make it to my visit.",
    "Let me talk to a person.",
    "Operator.",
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
