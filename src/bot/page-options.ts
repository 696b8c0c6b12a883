/** A switch on the page, such as a demo backend's latency. */
export interface PageControl {
  label: string;
  choices: readonly string[];
  get(): string | Promise<string>;
  set(choice: string): void | Promise<void>;
}

/** What the built-in page shows besides the call. */
export interface PageOptions {
  title?: string;
  intro?: string;
  /** What to try saying. Defaults to the tools' `examples`. */
  suggestions?: readonly string[];
  /** Anyone who can open the page can change these. */
  controls?: readonly PageControl[];
}
