/** What `clock.after` gives. */
export interface Timer {
  cancel(): void;
}

/** All time in a call comes from here, so that a test can run it on a virtual clock. */
export interface Clock {
  /** Monotonic milliseconds. */
  now(): number;
  /** The wall time. */
  date(): Date;
  after(ms: number, callback: () => void): Timer;
}

const realClock = (keepsAlive: boolean): Clock => ({
  now: () => performance.now(),
  date: () => new Date(),
  after(ms, callback) {
    const handle = setTimeout(callback, Math.max(0, Math.ceil(ms)));
    if (!keepsAlive) handle.unref();
    return { cancel: () => clearTimeout(handle) };
  },
});

export const systemClock = realClock(true);
/** Its timers keep no process alive. */
export const backgroundClock = realClock(false);

/** Up to a quarter less than `ms`, so that the calls on a server do not all try again at once. */
export const jittered = (ms: number): number => ms * (1 - Math.random() / 4);
