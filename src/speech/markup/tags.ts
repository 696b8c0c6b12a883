import type { Reader, Scan } from "./reader.js";

const MAX_TAG = 300;
const MAX_UNKNOWN_ELEMENT = 1000;
/** Elements whose content is not meant for the listener. */
const HIDDEN =
  /^(?:[\w-]+:)?(?:\w*think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratch_?pad|analysis|plan(?:ning)?|internal\w*|\w*monologue|(?:tool|function)(?:[_-]?(?:calls?|use|code|results?|responses?|outputs?|name))?|invoke|parameters?|arguments|json|script|style|head|pre)$/;
const FOR_THE_LISTENER = /answer|response|reply|message|say|speak|speech|text|output/;
const BLOCK = /^(?:br|hr|p|div|li|[ou]l|h[1-6]|tr|table|blockquote|section)$/;
const INLINE = /^(?:[abius]|em|strong|span|mark|code|small|su[bp])$/;
const TAG = /^(\/?)([a-z][\w:.-]*)(?:\s*\/?|[^=]{0,40}=[^]*)$/;

/** Skips the tag, comment or model token at a "<". Gives what stands in its place, or nothing if this is prose. */
export function* skipTag(reader: Reader): Scan<string | undefined> {
  if (yield* reader.has("<!--")) {
    yield* reader.skipPast("-->");
    return " ";
  }
  for (const marker of ["<<sys>>", "<</sys>>"]) {
    if (!(yield* reader.has(marker))) continue;
    reader.skip(marker.length);
    return " ";
  }
  const first = yield* reader.at(1);
  if (!/[a-z/!?|｜]/i.test(first)) return undefined;
  const end = yield* reader.span(1, /[^<>]/, MAX_TAG);
  const inside = reader.seen(1, end).toLowerCase();
  const closer = yield* reader.at(end);
  const tag = TAG.exec(inside);
  const isToken = /^[|｜]|^[!?][a-z[]|[|｜]$/.test(inside);
  if (closer !== ">") {
    const isCutOff = closer === "" && /^[/|]?(?:[\w:|-]{2,}|\w+\s[\w-]+=[^]*)?$/.test(inside);
    if (isCutOff) reader.skip(end);
    return isCutOff ? "" : undefined;
  }
  if (!tag && !isToken) return undefined;
  reader.skip(end + 1);
  if (!tag || isToken) {
    yield* skipAfterToken(reader, inside.replace(/[|｜]/g, "").replaceAll("▁", "_"));
    return " ";
  }
  const [, slash, name = ""] = tag;
  if (!slash && name === "start_of_turn") yield* skipRole(reader);
  else if (!slash && !inside.endsWith("/")) yield* skipContent(reader, name);
  return BLOCK.test(name) ? "\n" : INLINE.test(name) ? "" : " ";
}

/** Skips a token such as `[TOOL_CALLS]`, a `[THINK]` block, a footnote mark or a tick box. */
export function* skipBracketToken(reader: Reader): Scan<boolean> {
  const end = yield* reader.span(1, /[\w/^]/, 24);
  const name = reader.seen(1, end);
  if (!/^(?:\/?(?:TOOL_\w+|INST|ARGS|SYSTEM_PROMPT|CALL_ID|[BE]OS|PAD|UNK|gMASK|THINK(?:ING)?)|\^\w+|x)$/i.test(name))
    return false;
  if ((yield* reader.at(end)) !== "]") return false;
  reader.skip(end + 1);
  if (/^think/i.test(name)) yield* reader.skipPast(`[/${name.toLowerCase()}]`);
  return true;
}

function* skipContent(reader: Reader, name: string): Scan {
  const closer = `</${name}>`;
  if (HIDDEN.test(name)) {
    for (let depth = 1; depth > 0 && (yield* reader.at(0)) !== "";) {
      const closes = yield* reader.has(closer);
      if (closes) depth--;
      else if (yield* reader.has(`<${name}>`)) depth++;
      reader.skip(closes ? closer.length : 1);
    }
  } else if (name.includes("_") && !FOR_THE_LISTENER.test(name)) {
    // Named like a tool or an argument. It may be only a placeholder, so it hides nothing unless it closes.
    reader.skip((yield* reader.find(closer, MAX_UNKNOWN_ELEMENT)) ?? 0);
  }
}

/** Chat-template tokens that a server failed to parse: some open a span that is not for the listener. */
function* skipAfterToken(reader: Reader, token: string): Scan {
  if (token === "channel") {
    const isFinal = yield* reader.has("final");
    yield* reader.skipPast(...(isFinal ? ["<|message|>"] : ["<|end|>", "<|call|>", "<channel|>"]));
  } else if (/^(?:im_start|start|start_header_id|header_start|start_of_role|turn)$/.test(token)) {
    yield* skipRole(reader);
  } else if (/^(?:begin_of_thought|start_thinking|tool_calls?_(?:section_)?begin)$/.test(token)) {
    const closer = token.replace(/begin|start/, "end");
    yield* reader.skipPast(`<|${closer}|>`, `<｜${closer.replaceAll("_", "▁")}｜>`);
  }
}

/** The speaker's name, which follows the token that starts a turn. */
function* skipRole(reader: Reader): Scan {
  for (const role of ["assistant", "model\n"]) if (yield* reader.has(role)) return reader.skip(role.length);
}
