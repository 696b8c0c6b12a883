import type { Clock, Timer } from "./clock.js";

const TICK_MS = 20;

interface Ticker {
  listeners: Set<() => void>;
  timer: Timer | undefined;
}

const tickers = new WeakMap<Clock, Ticker>();

/** One timer per clock paces every call, and runs only while some call listens. */
export function everyTick(clock: Clock, listener: () => void): Timer {
  const ticker = tickers.get(clock) ?? { listeners: new Set(), timer: undefined };
  tickers.set(clock, ticker);
  const schedule = (): void => {
    ticker.timer ??= clock.after(TICK_MS - (clock.now() % TICK_MS), () => {
      ticker.timer = undefined;
      schedule();
      for (const each of ticker.listeners) each();
    });
  };
  ticker.listeners.add(listener);
  schedule();
  return {
    cancel() {
      ticker.listeners.delete(listener);
      if (ticker.listeners.size > 0) return;
      ticker.timer?.cancel();
      ticker.timer = undefined;
    },
  };
}
