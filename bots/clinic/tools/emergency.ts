import { reply, type Tool, tool } from "holdline";
import { sayDigits } from "holdline/speech";

/** A tool, since the tool picker ignores instructions. It matches wording, and is no triage. */
export function emergency(): Tool {
  return tool({
    name: "emergency",
    description:
      "Use when the caller describes a medical emergency, or needs an ambulance. Never use it for an ordinary illness.",
    examples: [
      "I'm having chest pains.",
      "I can't breathe.",
      "I think it's a heart attack or a stroke.",
      "He collapsed and is unconscious.",
      "The bleeding won't stop.",
      "She took an overdose of pills.",
      "My child is choking or having a seizure.",
      "I want to kill myself.",
    ],
    run: () => reply(`If this is an emergency, please hang up and dial ${sayDigits("911")} now.`),
  });
}
