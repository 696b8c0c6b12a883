import { Scope } from "../../core/scope.js";
import { isOpen } from "../../journal/journal.js";
import { DEFAULT_JOURNAL, openJournal } from "../../journal/open.js";
import type { CallContext } from "../../pipeline/call-context.js";
import { unrecorded } from "../../pipeline/outside.js";
import { recordedJournal } from "../../tools/recorded.js";
import { Ledger } from "../../tools/writes/ledger.js";
import { originOf, UNNAMED } from "../../tools/writes/origin.js";
import { sharing } from "../../tools/writes/sharing.js";

/** For a pipeline that no server runs. Its journal opens at the first write, and closes when none needs it. */
export function ownLedger(
  context: CallContext,
  location: string = DEFAULT_JOURNAL,
  onError: (error: unknown, what: string) => void,
): Ledger {
  const { clock, signal: callEnded, outside, call } = context;
  const journal = openJournal(location);
  const ledger = new Ledger({
    store: {
      journal: recordedJournal(
        sharing(journal, () => originOf(journal, ["no server"], context.tools)),
        outside,
      ),
      clock: clock instanceof Scope ? clock.parent : clock,
      // In a replay it stands in for a server's ledger, whose errors went to the log and made no frames.
      onError: outside === unrecorded ? onError : () => {},
    },
    bot: UNNAMED,
    callId: call.id,
    callEnded,
    onWrite: (event) => void call.emit("write", event),
  });
  const close = async (): Promise<void> => {
    if (!(await ledger.settled()).some(({ state }) => isOpen(state))) await journal.close();
  };
  callEnded.addEventListener("abort", () => void close().catch(() => {}));
  return ledger;
}
