/** The far end's ear, as the output sees it. */
export interface Line {
  play(samples: Int16Array): void;
  /** Drops audio that was sent and has not been played. */
  clear(): void;
  /** The far end may play on after a `clear`, as a browser does, so less audio is sent ahead. Default false. */
  readonly ignoresClear?: boolean;
  /** On a line that reports playback: calls back when all audio so far has been played, and also after a `clear`. */
  mark?(onPlayed: () => void): void;
  /** On a line that carries messages. */
  message?(message: Record<string, unknown>): void;
}
