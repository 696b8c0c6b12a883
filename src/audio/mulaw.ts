import { mulaw } from "x-law";

/** G.711 mu-law, one byte a sample. */
export function encodeMulaw(samples: Int16Array): Uint8Array {
  return mulaw.encode(samples);
}

export function decodeMulaw(bytes: Uint8Array): Int16Array {
  return mulaw.decode(bytes);
}
