/** A switch on the page, such as a demo backend's latency. */
export interface PageControl {
  label: string;
  choices: readonly string[];
  get(): string | Promise<string>;
  set(choice: string): void | Promise<void>;
}

/** A list on the page that is kept up to date, such as an outbox of text messages. */
export interface PagePanel {
  title: string;
  /** Shown while there are no items. Default "Nothing yet." */
  empty?: string;
  items(): string[] | Promise<string[]>;
}

/** What the built-in page shows besides the call. */
export interface PageOptions {
  /** Default "Holdline". */
  title?: string;
  /** The line under the title. Default: an invitation to call. */
  intro?: string;
  /** What to try saying. Defaults to the tools' `examples`. */
  suggestions?: readonly string[];
  /** Only for whoever has the page's secret or the `apiKey`. Default: none. */
  controls?: readonly PageControl[];
  /** Shown to the same people as `controls`. Default: none. */
  panels?: readonly PagePanel[];
  /** False, for a bot whose data is made up, lets this machine's own browser in without the secret. Default true. */
  secret?: boolean;
}
