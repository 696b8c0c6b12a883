import { randomBytes } from "node:crypto";
import { createWriteStream, type WriteStream } from "node:fs";
import { access, constants, mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { finished } from "node:stream/promises";
import { errorMessage } from "../core/error-message.js";
import { SetupError } from "../core/setup-error.js";
import { MAX_FILE_BYTES } from "./format.js";
import type { Sink } from "./recorder.js";

const MAX_UNWRITTEN_BYTES = 16_000_000;

/** The name of a file that `fileSink` made, and how it begins if it may be deleted to make room. */
export const FILE_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d_[\w-]*_[\da-f]{4}\.jsonl$/;
export const PRUNABLE_OPENING = /^\{"holdline_recording":\d+,"prunable":true,/;

const beingWritten = new Set<string>();

export function isBeingWritten(path: string): boolean {
  return beingWritten.has(path);
}

export async function prepareFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new SetupError(`Recordings cannot be kept in ${folder}. ${errorMessage(error)}.`);
  }
}

/** A new file that only this user can read. After a failure it keeps what it has, and takes no more. */
export function fileSink(
  folder: string,
  at: Date,
  callId: string,
  onError: (error: unknown) => void,
  prunable = false,
): Sink {
  // A transport may take the id from its caller, so it must not be read as a path.
  const id = callId.replace(/[^\w-]/g, "_").slice(0, 64);
  // The random part keeps two streams of one Twilio call apart.
  const name = `${at.toISOString().slice(0, 19).replaceAll(":", "-")}_${id}_${randomBytes(2).toString("hex")}`;
  const path = resolve(folder, `${name}.jsonl`);
  let file: WriteStream | undefined;
  let written: Promise<string | undefined> | undefined;
  let bytes = 0;
  return {
    write(given) {
      const lines = prunable && !file ? given.replace(",", ',"prunable":true,') : given;
      beingWritten.add(path);
      // Not before, so that a call whose bot could not start leaves no empty file.
      file ??= createWriteStream(path, { flags: "wx", mode: 0o600 });
      written ??= finished(file).then(
        () => path,
        (error: unknown) => {
          onError(error);
          return undefined;
        },
      );
      if (!file.writable) return;
      bytes += Buffer.byteLength(lines);
      if (bytes > MAX_FILE_BYTES) file.destroy(new Error(`It is over ${MAX_FILE_BYTES / 1e6} MB`));
      else if (file.writableLength > MAX_UNWRITTEN_BYTES) file.destroy(new Error("The disk is not keeping up"));
      else file.write(lines);
    },
    async close() {
      file?.end();
      return written?.finally(() => beingWritten.delete(path));
    },
  };
}
