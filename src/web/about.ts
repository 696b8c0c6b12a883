import { type PageAbout, SECRET_HEADER } from "../server/page/data.js";

const REQUEST_TIMEOUT_MS = 10_000;

let secret = /^#secret=(\w+)/.exec(location.hash)?.[1] ?? "";

// Pasting the address with its secret over the one without does not load the page again.
addEventListener("hashchange", () => location.reload());

export async function request<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(path, {
    headers: { [SECRET_HEADER]: secret, ...(body && { "content-type": "application/json" }) },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    cache: "no-store",
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return (await response.json()) as T;
}

/** What the server says of its bot now. It may have restarted, with a new secret, since the page was loaded. */
export async function readAbout(): Promise<PageAbout> {
  const about = await request<PageAbout>("page/about");
  secret = about.secret ?? secret;
  document.body.classList.toggle("no-secret", about.secret === undefined);
  return about;
}

/** The headers with which a call gets tools' arguments and results, and the timeline. */
export async function callHeaders(): Promise<Headers> {
  // A server that cannot be reached is reported where the call starts.
  await readAbout().catch(() => {});
  return new Headers({ [SECRET_HEADER]: secret });
}
