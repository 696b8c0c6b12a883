import type { Evidence } from "../language.js";
import { clausesOf } from "./claims/clauses.js";
import { findClaims } from "./claims/find-claims.js";
import { isBackedByRead } from "./claims/reads.js";
import { inventsReference } from "./claims/references.js";
import { interpret, type Said } from "./claims/said.js";
import { isBackedByWrite, wasCancelled } from "./claims/writes.js";

export { onlyPromises } from "./claims/promises.js";

/** A sentence that never ends is judged in pieces, so that the work grows only with its length. */
const PIECE = /[^]{1,600}(?:\s|$)|[^]{600}/g;

/** Whether a sentence, or the start of one, says that an action was carried out which `evidence` lacks. */
export function claimsFalsely(sentence: string, evidence: Evidence): boolean {
  return (sentence.match(PIECE) ?? []).some((piece) => {
    const clauses = clausesOf(piece);
    const claims = findClaims(clauses, piece, evidence.tools);
    return (
      claims.some((claim) => !isBacked(interpret(claim, piece, evidence.done.length), evidence)) ||
      inventsReference(clauses, evidence)
    );
  });
}

function isBacked(said: Said, evidence: Evidence): boolean {
  if (isBackedByWrite(said, evidence)) return true;
  // A read shows what is so, and never that the bot made it so.
  if (said.tense === "own") return false;
  if (said.tense !== "past" && said.actions.includes("book") && wasCancelled(said, evidence)) return false;
  return isBackedByRead(said, evidence);
}
