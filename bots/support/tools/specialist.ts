import { reply, type Tool, tool, transferTool } from "holdline";
import { sayDigits } from "holdline/speech";

const about = {
  name: "specialist",
  description:
    "Use when the caller asks for a specialist or a person, or wants a return or refund. Never use it unasked after a failed lookup.",
  examples: [
    "Specialist.",
    "I'd like to talk to a specialist.",
    "Can I speak to a real person?",
    "I want to return it for a refund.",
    "I want to cancel my order.",
    "It arrived damaged.",
    "I need to move or reschedule the installation.",
  ],
};

/** A transfer works only on a Twilio call with credentials. With nowhere to transfer to, it gives a made-up number. */
export function specialist(to: string | undefined): Tool {
  if (to) return transferTool({ ...about, to, say: "I'll put you through to a specialist." });
  return tool({
    ...about,
    run: () => reply(`A specialist can help with that. Please call ${sayDigits("555")}, ${sayDigits("0199")}.`),
  });
}
