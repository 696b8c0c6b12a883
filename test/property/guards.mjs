// Each entry takes one guard out of the source. The property test must notice every one.
const guard = (name, file, from, to, faults = false) => ({ name, file, from, to, faults });
const GATE = "processors/read-back-gate.ts";
const OUTPUT = "transport/output/index.ts";

export const GUARDS = [
  guard("a write waits for consent", "processors/tool-runner.ts", "consentedId || !checked.tool.readBack", "true"),
  guard("the yes began after the read-back", GATE, "turn.startedAt >= proposal.askedAt", "true"),
  guard("the read-back was heard", GATE, `answer === "yes" && fresh`, `answer === "yes"`),
  guard("the answer is a yes", GATE, `answer === "yes" && fresh`, "fresh"),
  guard(
    "other speech spoils a read-back",
    GATE,
    "else if (frame instanceof SpeechPartFrame &&",
    "else if (false &&",
    true,
  ),
  guard("a turn with lost words is no consent", GATE, "&& !turn.partial", "", true),
  guard(
    "the turn is over",
    "processors/turn-taking.ts",
    "if (this.#stretches.length > 0) return;",
    "return this.#end(floor);",
  ),
  guard("speech that failed was not heard", OUTPUT, "utterance.failed || at === undefined", "at === undefined", true),
  guard("ids are issued", "tools/session.ts", "if (invented)", "if (false)"),
  guard("a repeat gets the first result", "tools/writes/ledger.ts", "same && !tool.repeatable", "false"),
  guard("no proposal while a write is open", "tools/writes/ledger.ts", "&& isOpen(each.state)", "&& false"),
  guard("a started write is not cancelled", "tools/tool.ts", `effect === "read" && !background`, "!background"),
  guard(
    "the journal comes first",
    "tools/writes/write.ts",
    `if (!claimed) return this.#settle("not-done", spoken("failed", phrases.notRecorded));`,
    "if (!claimed) return void this.#run();",
    true,
  ),
  guard("a timeout is unknown, not failed", "tools/writes/write.ts", `verdict === "unknown" || !this.#lease`, "false"),
  guard("no verdict is not done", "tools/writes/hooks.ts", "if (!value || (", "if (false && ("),
  guard(
    "an outcome outlives an interruption",
    "processors/speakable-result.ts",
    "protected: guarded, interruptible: !owed",
    "",
  ),
  guard("the silence timer", "processors/filler.ts", "if (!owed || this.#botSounding", "if (true || this.#botSounding"),
  guard(
    "quiet counts from the last voiced sample",
    "processors/filler.ts",
    "this.#soundAt(frame.lastVoicedAt)",
    "this.#soundAt(this.clock.now())",
  ),
  guard(
    "a failed model gets an apology",
    "processors/context/index.ts",
    "this.#giveUp(this.#failedLast ? stillFailing : modelFailed);",
    "",
    true,
  ),
  guard("a filler is finished once begun", OUTPUT, `speech && this.#filler?.kind === "hold"`, "speech && this.#filler"),
  guard("speech waits for the caller", OUTPUT, ": this.#callerHasFloor;", ": false;"),
  guard("markup is removed", "speech/speech-stream.ts", "markup.push(chunk)", "chunk"),
  guard("silent ids are removed", "processors/speakable-text.ts", "this.#silentIds.add(id);", "continue;"),
  guard(
    "stored arguments are JSON",
    "processors/llm.ts",
    `? call.arguments : "{}"`,
    "? call.arguments : call.arguments",
  ),
  guard("call ids are unique", "processors/llm.ts", "given && !this.#usedIds.has(given)", "given"),
];
