import { jsonIn } from "../../core/fields.js";
import { VOICE_CALL } from "../../processors/model/context/time-notes.js";
import { isObject } from "../../recording/frame-json.js";
import type { Happening } from "./comparison.js";

type Fields = Record<string, unknown>;

/** Objects inside frames whose keys are the runtime's, so that a release may add one. Others hold the user's data. */
const STRUCTURES = new Set(["function_calls", "context", "messages", "tool_calls", "turn", "tools", "parts"]);
/** Bases with no fields, so that all the fields of such a frame are the user's. */
const PLAIN_BASES = new Set<unknown>(["Frame", "DataFrame", "ControlFrame", "SystemFrame", "FieldsFrame"]);
/** Older recordings lack these even on a user's frame. */
const ONCE_LEFT_OUT = /\.(id|now|exception|\$verbatim)$/;
/** The line that the runtime adds to the instructions. */
const OPENING = new RegExp(`${VOICE_CALL} Today is [^.]*\\.( The call began [^.]*\\.)?`);
const OUTCOME_FRAME = /^FunctionCall(Result|Update|Cancel)Frame$/;

/** Cuts frames down to the fields that mean the same in every release. One view serves both sides of a comparison. */
export class View {
  /** Each field that the recording has on some frame, such as "LLMContextFrame.context.tools". */
  readonly #paths = new Set<string>();
  /** For each side, what the history itself has worded: the bot's turns, summaries, and notes that came as frames. */
  readonly #history = { recorded: new Set<unknown>(), replayed: new Set<unknown>() };

  /** Takes the recording's frames, all before the first of the replay. */
  ofRecorded(happening: Happening): Fields {
    this.#paths.add(happening.name).add(`${happening.name}.interruptible`);
    const fields = this.#withoutWording(happening, this.#history.recorded);
    return pick(fields, happening.name, (path) => Boolean(this.#paths.add(path))) as Fields;
  }

  /** Leaves out a field that the recording has on no frame of that class, since a later release may have added it. */
  ofReplayed(happening: Happening): Fields {
    const isNewClass = !this.#paths.has(happening.name);
    const isOwn = PLAIN_BASES.has(happening.base);
    const keep = (path: string): boolean => isNewClass || this.#paths.has(path) || (isOwn && !ONCE_LEFT_OUT.test(path));
    return pick(this.#withoutWording(happening, this.#history.replayed), happening.name, keep) as Fields;
  }

  #withoutWording({ name, by, fields }: Happening, history: Set<unknown>): Fields {
    const { audio, context, result } = fields;
    // An estimate, which a release may better. It shows in the time of the next filler.
    if ("last_sound_at" in fields) return { ...fields, last_sound_at: undefined };
    if (isObject(audio)) return { ...fields, audio: { ...audio, pcm: undefined } };
    if (OUTCOME_FRAME.test(name)) return { ...fields, result: withoutNote(result) };
    if (name !== "LLMContextFrame" || !isObject(context) || !Array.isArray(context.messages)) return fields;
    const messages = context.messages.filter(isObject).flatMap((message, index): Fields[] => {
      const { content, ...rest } = message;
      // A tool message holds its outcome as JSON, unless a processor has put other text there.
      if (rest.role === "tool") return [{ ...rest, content: withoutNote(jsonIn(String(content), content), "silent") }];
      if (rest.role === "user") return [message];
      if (rest.role === "system" && index === 0) return [{ ...rest, content: String(content).replace(OPENING, "") }];
      if (by === "ContextProcessor") history.add(content);
      if (!history.has(content)) return [message];
      // What the bot said is compared as speech, and notes as the frames that brought them.
      return rest.tool_calls ? [rest] : [];
    });
    return { ...fields, context: { ...context, messages } };
  }
}

function pick(value: unknown, path: string, keep: (path: string) => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => pick(item, path, keep));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key, item]) => item !== undefined && keep(`${path}.${key}`));
  return Object.fromEntries(
    kept.map(([key, item]) => [key, STRUCTURES.has(key) ? pick(item, `${path}.${key}`, keep) : item]),
  );
}

/** The model gets stand-ins in `silent`, so that is compared only in the result's own frame. */
function withoutNote(outcome: unknown, also = "note"): unknown {
  if (!isObject(outcome) || !("status" in outcome)) return outcome;
  return { ...outcome, note: undefined, heard: undefined, [also]: undefined };
}
