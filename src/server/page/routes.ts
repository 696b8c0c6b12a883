import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { checkOptions, option } from "../../core/options.js";
import { HttpError, readJson, type Routes, sendJson } from "../http.js";
import { builtFile } from "./built.js";
import type { PageAbout, PageState } from "./data.js";
import type { PageOptions } from "./options.js";

export interface BotFacts {
  services: PageAbout["services"];
  usesChatModel: boolean;
  examples: string[];
  secret?: string;
}

const MAX_EXAMPLES = 6;

const POLICY = [
  "default-src 'none'",
  // The page loads its audio worklet from a blob.
  "script-src 'self' blob:",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const CHOICES = "must be a list of one or more strings";
const Control = z.object({
  label: option.text,
  choices: z.array(z.string(CHOICES), CHOICES).min(1, CHOICES),
  get: option.callback,
  set: option.callback,
});
const SHAPE = {
  secret: option.flag.optional(),
  controls: z
    .array(Control)
    .refine((all) => new Set(all.map(({ label }) => label)).size === all.length, "must each have their own label"),
  panels: z.array(z.object({ title: option.text, items: option.callback })),
};

export function pageRoutes(options: PageOptions, facts: BotFacts): Routes {
  const { controls = [], panels = [] } = options;
  checkOptions("page", SHAPE, { controls, panels, secret: options.secret });
  const about: PageAbout = {
    secret: facts.secret,
    title: options.title ?? "Holdline",
    intro: options.intro ?? "Call the bot and watch its tools at work.",
    suggestions: options.suggestions ?? facts.examples.slice(0, MAX_EXAMPLES),
    services: facts.services,
    usesChatModel: facts.usesChatModel,
    controls: controls.map(({ label, choices }) => ({ label, choices })),
    panels: panels.map(({ title, empty = "Nothing yet." }) => ({ title, empty })),
  };

  return {
    "GET /": file("index.html", "text/html"),
    "GET /page.js": file("page.js", "text/javascript"),
    "GET /page.css": file("page.css", "text/css"),
    "GET /icon.svg": file("icon.svg", "image/svg+xml"),
    "GET /page/about": (_request, response) => sendJson(response, 200, about),
    "GET /page/state": async (_request, response) => {
      const [values, lists] = await Promise.all([
        Promise.all(controls.map((control) => orNull(() => control.get()))),
        Promise.all(panels.map((panel) => orNull(async () => (await panel.items()).map(String)))),
      ]);
      sendJson(response, 200, { controls: values, panels: lists } satisfies PageState);
    },
    "POST /page/control": async (request, response) => {
      requireSameOriginJson(request);
      const { label, choice } = ((await readJson(request)) ?? {}) as { label?: unknown; choice?: unknown };
      const control = controls.find((candidate) => candidate.label === label);
      if (!control) throw new HttpError(404, '"label" names no control on this page.');
      if (typeof choice !== "string" || !control.choices.includes(choice)) {
        throw new HttpError(400, `"choice" must be one of: ${control.choices.join(", ")}.`);
      }
      await control.set(choice);
      sendJson(response, 200, { label, choice });
    },
  };
}

function file(name: string, type: string): Routes[keyof Routes] {
  return async (_request, response) => {
    const body = Buffer.from(await builtFile(name));
    response.writeHead(200, {
      "content-type": `${type}; charset=utf-8`,
      "content-length": body.length,
      "cache-control": "no-cache",
      "content-security-policy": POLICY,
      "x-content-type-options": "nosniff",
      "referrer-policy": "same-origin",
    });
    response.end(body);
  };
}

/** One broken backend must not blank the rest of the page, and its error text is not for visitors. */
function orNull<T>(read: () => T | Promise<T>): Promise<T | null> {
  return (async () => read())().catch(() => null);
}

/** A browser names the sender of every POST. Its own verdict comes first, since a proxy may rewrite Host. */
function requireSameOriginJson({ headers }: IncomingMessage): void {
  const { origin, host, "sec-fetch-site": site } = headers;
  const sameHost = origin === undefined || (URL.canParse(origin) && new URL(origin).host === host);
  if (site === undefined ? !sameHost : site !== "same-origin") {
    throw new HttpError(403, "A control can be changed only from this server's own page.");
  }
  if (!/^application\/json\s*(;|$)/i.test(headers["content-type"] ?? "")) {
    throw new HttpError(415, "Send the change as application/json.");
  }
}
