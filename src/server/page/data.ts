/** What the server and the page in src/web exchange, besides the call. */

/** Carries the page's secret. */
export const SECRET_HEADER = "holdline-page-secret";

export interface PageAbout {
  /** Only for a visitor who has shown it, has the `apiKey`, or need not. The page starts its calls with it. */
  secret?: string | undefined;
  title: string;
  intro: string;
  suggestions: readonly string[];
  /** Absent when each call picks its own bot, and without the secret. */
  services?: { llm: string; stt: string; tts: string; vad: string };
  usesChatModel: boolean;
  controls: { label: string; choices: readonly string[] }[];
  panels: { title: string; empty: string }[];
}

/** In the order of `PageAbout`'s lists. `null` stands for one that could not be read. */
export interface PageState {
  controls: (string | null)[];
  panels: (string[] | null)[];
}
