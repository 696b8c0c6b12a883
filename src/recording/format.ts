import { z } from "zod";

// A recording is JSON Lines: one header, then entries in the order in which they happened. See docs/recording.md.

export const FORMAT_VERSION = 1;
export const MAX_FILE_BYTES = 500_000_000;

const ms = z
  .number()
  .min(0)
  .max(7 * 86_400_000);
export const rate = z.int().min(1000).max(384_000);
const name = z.string().min(1);
const record = z.record(z.string(), z.unknown());
/** A user's service may have no name. A timeout of null was infinite. */
const service = z.object({ name: z.string().catch(""), timeout_secs: z.number().min(0).nullish() });

export const Header = z.object({
  holdline_recording: z.literal(FORMAT_VERSION),
  /** The server may delete the file to keep its folder under a size. */
  prunable: z.boolean().optional(),
  /** Pipecat's observer records frames alone, with no inputs. */
  recorded_by: z.enum(["holdline", "pipecat"]),
  /** The wall time at 0. */
  started_at: z.iso.datetime({ offset: true }),
  utc_offset_mins: z.number().min(-1440).max(1440).default(0),
  /** In pipeline order. A name that repeats gets "#2" and so on. */
  processors: z.array(name).max(1000),
  audio_in_sample_rate: rate.default(16_000),
  audio_out_sample_rate: rate.default(24_000),
  audio: z.boolean().default(false),
  bot: z.string().optional(),
  /** The file that `holdline serve` was given. */
  bot_file: z.string().optional(),
  call: z.object({ id: z.string(), from: z.string().optional(), to: z.string().optional(), params: record }).optional(),
  /** Any label, such as "browser" or "twilio". */
  transport: z.string().optional(),
  /** Whether the line reports playback, and whether it carries messages. Older files have only `transport`. */
  line: z.object({ marks: z.boolean(), ignores_clear: z.boolean().optional(), messages: z.boolean() }).optional(),
  services: z.object({ llm: service, stt: service, tts: service, vad: service }).optional(),
});

const travel = {
  at: ms,
  /** The processor that pushed it. Null for the line, or whatever else is outside the pipeline. */
  source: name.nullable(),
  direction: z.enum(["downstream", "upstream"]),
  /** How many pushes it had in a row, this one included, before any other frame moved. */
  hops: z.int().min(1).max(1001),
  /** The last of them came back to a processor that was still in the middle of a push of its own. */
  nested: z.boolean().optional(),
};

export const Entry = z.discriminatedUnion("type", [
  /** A frame's first push. `base` is given for a class that Holdline does not have. */
  z.object({
    type: z.literal("frame"),
    ...travel,
    id: z.int(),
    frame: name,
    base: name.optional(),
    /** The other half of a broadcast, on the half that came second. */
    broadcast_sibling_id: z.int().optional(),
    fields: record,
  }),
  /** An earlier frame goes on its way. `fields` is given if a processor has changed them. */
  z.object({ type: z.literal("pass"), ...travel, id: z.int(), fields: record.optional() }),
  /** Something reached the call from outside: the caller, a provider, a tool or the journal. */
  z.object({ type: z.literal("input"), at: ms, port: name, value: z.unknown().optional() }),
  /** What the call saw from its `nth` look at something outside, until the next such entry. */
  z.object({ type: z.literal("read"), at: ms, what: name, nth: z.int().min(0), value: z.unknown().optional() }),
  /** The event loop was blocked, so no timer ran from `since` to `at`. */
  z.object({ type: z.literal("stall"), at: ms, since: ms }),
  z.object({
    type: z.literal("write"),
    at: ms,
    tool: name,
    key: name,
    state: z.enum(["running", "unknown", "done", "refused", "not-done"]),
  }),
  /** The last entry of a recording that was not cut short. */
  z.object({ type: z.literal("end"), at: ms, reason: name }),
]);

/** The first line of a recording. */
export type Header = z.infer<typeof Header>;
/** One of the later lines of a recording. */
export type Entry = z.infer<typeof Entry>;
export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;
export type Line = Recording["entries"][number];

/** A call as its file holds it: a header, and what happened in order. */
export interface Recording {
  readonly header: Header;
  readonly entries: readonly (Entry & { readonly line: number })[];
  /** False if it was cut short, as by a crash. */
  readonly complete: boolean;
}
