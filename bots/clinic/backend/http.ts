import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";

const MAX_BODY_BYTES = 16_384;

/** Its message goes to the client, so it never quotes the request. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const { "content-type": type, "content-length": length } = request.headers;
  if (!type?.startsWith("application/json")) throw new HttpError(415, "Send application/json");
  if (length === undefined) throw new HttpError(411, "Send a Content-Length");
  if (Number(length) > MAX_BODY_BYTES) throw new HttpError(413, `Send at most ${MAX_BODY_BYTES} bytes`);
  return json(request).catch(() => Promise.reject(new HttpError(400, "The body is not JSON")));
}
