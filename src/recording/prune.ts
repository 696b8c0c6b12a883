import { open, readdir, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { FILE_NAME, isBeingWritten, PRUNABLE_OPENING } from "./files.js";

const END_ENTRY = /\n\{"type":"end",.*\n$/;
/** A recording with no end may be another replica's live call, until it has been still for this long. */
const ABANDONED_MS = 86_400_000;
const PEEK_BYTES = 200;

interface Kept {
  bytes: number;
  changedAt: number;
  finished: boolean;
}

/**
 * Keeps a folder's recordings under a size, by deleting those that ended first. It counts and deletes only a file
 * that still has the name it was given, and whose header says that it was recorded under such a bound.
 */
export class Pruner {
  /** What is known of the files that will not change. Null for one that is not prunable. */
  #known = new Map<string, Kept | null>();
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<number> | undefined;

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  /** Gives how many files it deleted. Calls that come while it is at work share one more pass. */
  prune(): Promise<number> {
    if (this.#next) return this.#next.then(() => 0);
    const pass = (this.#next = this.#last.then(() => {
      this.#next = undefined;
      return this.#pass();
    }));
    this.#last = pass.catch(() => {});
    return pass;
  }

  async #pass(): Promise<number> {
    const known = new Map<string, Kept | null>();
    const finished: [string, Kept][] = [];
    let bytes = 0;
    for (const entry of await readdir(this.folder, { withFileTypes: true })) {
      if (!entry.isFile() || !FILE_NAME.test(entry.name)) continue;
      const path = resolve(this.folder, entry.name);
      // It may have been moved just now, or be another user's.
      const file = this.#known.has(path) ? this.#known.get(path) : await inspect(path).catch(() => undefined);
      if (file === null || file?.finished) known.set(path, file);
      if (file?.finished) finished.push([path, file]);
      bytes += file?.bytes ?? 0;
    }
    this.#known = known;

    let deleted = 0;
    // The latest stays, since `onCallEnd` has just been given its path.
    for (const [path, file] of finished.sort(([, a], [, b]) => a.changedAt - b.changedAt).slice(0, -1)) {
      if (bytes <= this.maxBytes) break;
      await rm(path, { force: true });
      bytes -= file.bytes;
      deleted++;
    }
    return deleted;
  }
}

/** Null if it is not prunable, and undefined if it is too short to tell. */
async function inspect(path: string): Promise<Kept | null | undefined> {
  const file = await open(path);
  try {
    const { size, mtimeMs } = await file.stat();
    const peek = async (position: number): Promise<string> => {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(PEEK_BYTES), 0, PEEK_BYTES, position);
      return buffer.toString("latin1", 0, bytesRead);
    };
    if (size < PEEK_BYTES) return undefined;
    if (!PRUNABLE_OPENING.test(await peek(0))) return null;
    const over = END_ENTRY.test(await peek(size - PEEK_BYTES)) || Date.now() - mtimeMs > ABANDONED_MS;
    return { bytes: size, changedAt: mtimeMs, finished: over && !isBeingWritten(path) };
  } finally {
    await file.close();
  }
}
