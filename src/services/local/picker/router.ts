import { LRUCache } from "lru-cache";
import type { ToolSpec } from "../../../pipeline/conversation.js";
import type { Encoder } from "../encoder.js";
import { wordsOf } from "./words/common-words.js";

export interface Ranked<T> {
  tool: T;
  /** A cosine. */
  score: number;
}

/** How people ask for anything. Left in, it makes "can you help me find my keys" resemble every polite example. */
const politeness =
  /\b(?:(?:would you like|do you want)(?: me)?(?: to)?|(?:can|could|would|will|shall) (?:you|i|we)|(?:i|we)(?:'d| would|'m| am|'re| are)? (?:like|love|want|wanna|need|wanting|needing|trying|looking|hoping|wish)(?: to| for)?|(?:help|assist)(?: me| us)?(?: with| in| to)?|(?:find|finding|locate|search for|look for|looking for|get|tell|give|show)(?: me| us)?|please|kindly|hello|hi|hey|actually|for me)\b/g;

/** A text as it stands and with only its topic. Each is compared with its own kind, and the two scores averaged. */
function forms(text: string): [string, string] {
  const tidy = (part: string): string => part.replace(/[\s?.!,]+/g, " ").trim();
  const whole = tidy(text.toLowerCase().replaceAll("’", "'"));
  return [whole, tidy(whole.replace(politeness, " ")) || whole];
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<!\b(?:dr|mr|mrs|ms|st|[a-z])\.)(?<=[.?!])\s+/i).filter(Boolean);
}

/** An encoder ignores "never", so only the first sentence of a description is safe to use. */
function anchorsOf({ name, description, examples }: ToolSpec): string[] {
  const purpose = (sentencesOf(description)[0] ?? "")
    .replace(/[,;]? (?:but |and )?\b(?:never|not|don't|do not)\b (?:use|call|for|to|when)\b.*/i, "")
    .replace(
      /^(?:use|call)(?: this| it)?(?: tool)?(?: only)? (?:when|once|if|to|for) (?:(?:the|a) (?:caller|user) )?/i,
      "",
    );
  return [...examples, purpose, wordsOf(name).join(" ")].filter((text) => text.trim());
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}

function centre(vectors: readonly Float32Array[]): Float32Array {
  const sum = vectors.reduce((total, vector) => total.map((value, at) => value + vector[at]!));
  const length = Math.sqrt(dot(sum, sum));
  return sum.map((value) => value / length);
}

type Vectors = [whole: Float32Array, topic: Float32Array];

/** Ranks tools by how near a text is to their examples. */
export class Router {
  // Apart, so that a busy line's turns never evict the examples. Turns are kept since each request reads them again.
  private readonly anchors = new LRUCache<string, Vectors[]>({ maxSize: 4000, sizeCalculation: (all) => all.length });
  private readonly turns = new LRUCache<string, Vectors[]>({ maxSize: 4000, sizeCalculation: (all) => all.length });

  constructor(private readonly encoder: Encoder) {}

  /** Nearest first. */
  async rank<T extends ToolSpec>(text: string, tools: readonly T[]): Promise<Ranked<T>[]> {
    if (!tools.length) return [];
    const [parts, ...anchors] = await Promise.all([this.partsOf(text), ...tools.map((tool) => this.anchorsOf(tool))]);
    const scoreOf = (near: Vectors[]): number =>
      Math.max(...parts.flatMap((part) => near.map((to) => (dot(part[0], to[0]) + dot(part[1], to[1])) / 2)));
    return tools.map((tool, at) => ({ tool, score: scoreOf(anchors[at]!) })).sort((a, b) => b.score - a.score);
  }

  /** A request may be one sentence among small talk, so a turn's sentences are tried beside the whole. */
  private async partsOf(text: string): Promise<Vectors[]> {
    const sentences = sentencesOf(text).filter((sentence) => sentence.split(" ").length > 2);
    const parts = this.turns.get(text) ?? (await this.embed([text, ...sentences.slice(-3)]));
    this.turns.set(text, parts);
    return parts;
  }

  private async anchorsOf(tool: ToolSpec): Promise<Vectors[]> {
    const texts = anchorsOf(tool);
    const key = JSON.stringify(texts);
    const cached = this.anchors.get(key);
    if (cached) return cached;
    const each = await this.embed(texts);
    const all: Vectors[] = [...each, [centre(each.map(([whole]) => whole)), centre(each.map(([, topic]) => topic))]];
    this.anchors.set(key, all);
    return all;
  }

  private async embed(texts: readonly string[]): Promise<Vectors[]> {
    const pairs = texts.map(forms);
    const distinct = [...new Set(pairs.flat())];
    const vectors = await this.encoder.embed(distinct);
    return pairs.map((pair) => pair.map((form) => vectors[distinct.indexOf(form)]!) as Vectors);
  }
}
