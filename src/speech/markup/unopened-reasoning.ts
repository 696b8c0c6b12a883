const NAME = String.raw`(?:\w+:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?)`;
/** A tag around reasoning. The first group is set if it opens. */
const TAG = String.raw`([<◁]${NAME}(?:\s[^<>]{0,20})?[>▷]|\[think\]|<\|(?:begin_of_thought|start_thinking)\|>)|[<[◁]/${NAME}[>\]▷]|<\|(?:end_of_thought|end_thinking)\|>`;
const MAX_TAG = 48;
/** Reasoning gives itself away in its first words, or not at all. */
const OPENING = 120;

/**
 * Drops reasoning that ends in `</think>` and has no opening tag, as when a chat template puts that tag in the prompt.
 * Text passes at once, unless such reasoning is `expected` or the reply opens like it.
 */
export class UnopenedReasoning {
  /** A closing tag has come with no opening one. */
  found = false;
  readonly #tag = new RegExp(TAG, "gi");
  /** Since the last such tag. */
  #text = "";
  #passed = 0;
  #scanned = 0;
  #depth = 0;

  constructor(
    private expected = false,
    private readonly soundsLikeReasoning?: (opening: string) => boolean,
  ) {}

  /** With `retract`, all the text that was given before has turned out to be reasoning. */
  push(chunk: string): { text: string; retract: boolean } {
    const before = this.#text.length;
    this.#text += chunk;
    const end = this.#endOfReasoning(before);
    const retract = end > 0 && this.#passed > 0;
    if (end > 0) {
      this.#text = this.#text.slice(end);
      this.#scanned -= end;
      this.#passed = 0;
      this.found = true;
    }
    if (!this.found && before < OPENING)
      this.expected ||= this.soundsLikeReasoning?.(this.#text.slice(0, OPENING)) === true;
    return { text: this.expected && !this.found ? "" : this.flush(), retract };
  }

  /** Gives what was held back. At the end of a reply with no closing tag, that was the answer. */
  flush(): string {
    const text = this.#text.slice(this.#passed);
    this.#passed = this.#text.length;
    return text;
  }

  #endOfReasoning(newFrom: number): number {
    let end = 0;
    this.#tag.lastIndex = Math.max(this.#scanned, newFrom - MAX_TAG);
    for (const match of this.#text.matchAll(this.#tag)) {
      this.#scanned = match.index + match[0].length;
      if (match[1]) {
        // The markup filter hides a block that opens, so there is nothing to wait for.
        this.#depth++;
        this.expected = false;
      } else if (this.#depth > 0) this.#depth--;
      else end = this.#scanned;
    }
    return end;
  }
}

/** The same for a text that is whole. */
export function withoutUnopenedReasoning(text: string): string {
  return /[<[◁]/.test(text) ? new UnopenedReasoning().push(text).text : text;
}
