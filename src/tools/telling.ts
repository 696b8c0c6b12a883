import type { ToolOutcome } from "../core/conversation.js";

/** A note for the model, on a proposal that is void. */
export const VOID = "It did not run and will not, whatever the caller says below. Call it again if it is still wanted.";
/** A note for the model, on a proposal that the caller has asked about. */
export const ASKED =
  "It has not run. Answer the caller's question, and do not ask for a yes: this is read back again after your answer. Call it again only to change it.";
/** A note for the model, on an outcome that the caller must still hear. */
export const UNTOLD = "Tell the caller this, unless they have heard it from you.";
/** How many more times an outcome that must be heard is spoken, if it fails to play. */
export const MAX_RETELLINGS = 3;

/** The stock phrase that tells a write's outcome when neither the tool's sentence nor the model could. */
export function stockPhraseFor({ status }: ToolOutcome): "done" | "unknown" | "notDone" {
  return status === "ok" ? "done" : status === "unknown" ? "unknown" : "notDone";
}
