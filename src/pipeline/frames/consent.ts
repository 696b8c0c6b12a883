import { type Fields, SystemFrame } from "./base.js";
import type { UserTurnFrame } from "./caller.js";

/** The one open proposal has changed its state. */
export class ProposalFrame extends SystemFrame {
  declare readonly toolCallId: string;
  declare readonly functionName: string;
  declare readonly readBack: string;
  declare readonly state: "reading" | "awaiting" | "accepted" | "void";

  constructor(fields: Fields<ProposalFrame>) {
    super();
    Object.assign(this, fields);
  }
}

/** While a proposal is open, the context offers each turn to the gate, and waits for a `TurnVerdictFrame`. */
export class TurnOfferFrame extends SystemFrame {
  constructor(readonly turn: UserTurnFrame) {
    super();
  }
}

export class TurnVerdictFrame extends SystemFrame {
  constructor(
    /** False hands the turn to the model. */
    readonly handled: boolean,
    /** A question that came with a yes. The model gets it after the outcome. */
    readonly question?: string,
  ) {
    super();
  }
}
