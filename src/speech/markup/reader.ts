/** A scan that yields whenever it needs text that has not arrived yet. */
export type Scan<Result = void> = Generator<void, Result, void>;

/**
 * Text that arrives in chunks, read as if it were whole. A scan sees only the characters that it asks for and
 * waits for each of them, so no result can depend on where the chunks were cut.
 */
export class Reader {
  private text = "";
  private position = 0;
  private ended = false;

  add(chunk: string): void {
    this.text = this.text.slice(this.position) + chunk;
    this.position = 0;
  }

  end(): void {
    this.ended = true;
  }

  skip(count: number): void {
    this.position = Math.min(this.position + count, this.text.length);
  }

  /** Characters that a scan has already waited for. */
  seen(from: number, to: number): string {
    return this.text.slice(this.position + from, this.position + to);
  }

  /** The character this far ahead, or "" past the end. */
  *at(offset: number): Scan<string> {
    while (this.awaits(offset)) yield;
    return this.text.charAt(this.position + offset);
  }

  /** Whether this lower-case text comes next, in any case. */
  *has(expected: string, offset = 0): Scan<boolean> {
    for (let index = 0; index < expected.length; index++) {
      while (this.awaits(offset + index)) yield;
      if (this.text.charAt(this.position + offset + index).toLowerCase() !== expected[index]) return false;
    }
    return true;
  }

  /** The offset at which a run of matching characters ends, looking at no more than `limit` of them. */
  *span(from: number, character: RegExp, limit: number): Scan<number> {
    let offset = from;
    for (; offset < from + limit; offset++) {
      while (this.awaits(offset)) yield;
      const next = this.text.charAt(this.position + offset);
      if (next === "" || !character.test(next)) break;
    }
    return offset;
  }

  /** The offset at which this lower-case text ends, if it starts within `limit` characters. */
  *find(expected: string, limit: number): Scan<number | undefined> {
    for (const end = limit + expected.length - 1; ; yield) {
      const start = this.seen(0, end).toLowerCase().indexOf(expected);
      if (start >= 0) return start + expected.length;
      if (!this.awaits(end - 1)) return undefined;
    }
  }

  /** Discards everything through the first of these lower-case texts, or to the end. */
  *skipPast(...closers: string[]): Scan {
    for (; (yield* this.at(0)) !== ""; this.skip(1)) {
      for (const closer of closers) if (yield* this.has(closer)) return this.skip(closer.length);
    }
  }

  private awaits(offset: number): boolean {
    return this.position + offset >= this.text.length && !this.ended;
  }
}

/** Runs a scan over chunks, and gives what it has written so far. */
export class TextFilter {
  private readonly reader = new Reader();
  private readonly scan: Scan;
  private output = "";

  constructor(scan: (reader: Reader, write: (text: string) => void) => Scan) {
    this.scan = scan(this.reader, (text) => (this.output += text));
  }

  push(chunk: string): string {
    this.reader.add(chunk);
    this.scan.next();
    const { output } = this;
    this.output = "";
    return output;
  }

  end(lastChunk = ""): string {
    this.reader.end();
    return this.push(lastChunk);
  }
}
