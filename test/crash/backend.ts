import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

type Stage = "received" | "committed";

interface Slot {
  requests: number;
  /** Confirmation numbers. */
  bookings: number[];
  texts: number;
  pending: number;
  gone?: boolean;
  hold?: { stage: Stage; wait(): Promise<unknown> };
}

export type Backend = Awaited<ReturnType<typeof startBackend>>;

/** The oracle. It takes no key and books whatever it is sent, so a repeated write shows as a second booking. */
export async function startBackend() {
  const slots = new Map<string, Slot>();
  const slot = (name: string) =>
    slots.get(name) ?? slots.set(name, { requests: 0, bookings: [], texts: 0, pending: 0 }).get(name)!;
  let lastNumber = 0;

  const routes = {
    async book(state: Slot) {
      const { hold } = state;
      state.hold = undefined;
      state.requests++;
      state.pending++;
      const dropped = hold?.stage === "received" && (await hold.wait()) === "drop";
      state.pending--;
      if (dropped || state.gone) return { gone: true };
      const number = ++lastNumber;
      state.bookings.push(number);
      if (hold?.stage === "committed") await hold.wait();
      return { number };
    },
    find: async ({ bookings, pending }: Slot) => ({ number: bookings[0], pending }),
    text: async (state: Slot) => ({ texts: ++state.texts }),
  };
  const server = createServer((request, response) => {
    const [, route, name] = request.url!.split("/");
    void routes[route!](slot(name!)).then((answer) =>
      response.setHeader("connection", "close").end(JSON.stringify(answer)),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    slot,
    counts(name: string) {
      const { requests, bookings, texts } = slot(name);
      return { requests, bookings: bookings.length, texts };
    },
    /** What the bot says of the slot's first booking. */
    confirmation: (name: string) => `Booked as number ${slot(name).bookings[0]}.`,
    /** Stops the slot's next request at that stage. It goes on when released, whether or not its client is there. */
    hold(name: string, stage: Stage) {
      const held = { reached: false, release: (_how?: "drop") => {} };
      const released = new Promise((resolve) => (held.release = resolve));
      slot(name).hold = {
        stage,
        wait() {
          held.reached = true;
          return released;
        },
      };
      return held;
    },
    close: () => server.close().closeAllConnections(),
  };
}
