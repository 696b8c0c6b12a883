import { createHmac, timingSafeEqual } from "node:crypto";

/** Checks `X-Twilio-Signature` against the URL that Twilio called, and a form's fields if it sent one. */
export function isSignedByTwilio(
  authToken: string,
  signature: unknown,
  url: string,
  form = new URLSearchParams(),
): boolean {
  if (typeof signature !== "string") return false;
  const names = [...new Set(form.keys())].sort();
  const fields = names.flatMap((name) => [...new Set(form.getAll(name))].sort().map((value) => name + value)).join("");
  return spellings(url).some((each) =>
    equalSecrets(
      signature,
      createHmac("sha1", authToken)
        .update(each + fields)
        .digest("base64"),
    ),
  );
}

/** Twilio may sign with or without the port, and a WebSocket URL with a slash at its end. */
function spellings(url: string): string[] {
  const [, scheme = "", host = "", port, rest = ""] = /^(\w+):\/\/(\[[^\]]*\]|[^:/]*)(:\d+)?(.*)$/s.exec(url) ?? [];
  const ports = ["", port ?? (scheme === "http" ? ":80" : ":443")];
  const paths = scheme === "wss" ? [rest, `${rest}/`] : [rest];
  return ports.flatMap((each) => paths.map((path) => `${scheme}://${host}${each}${path}`));
}

export function equalSecrets(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}
