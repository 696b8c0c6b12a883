import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

export const FAULTS = ["none", "error", "hang", "answer lost"] as const;
export type Fault = (typeof FAULTS)[number];

export interface Order {
  number: string;
  item: string;
  status: "being packed" | "on its way" | "delivered";
  /** When it arrives, or arrived. */
  date: string;
  address: string;
  installation?: { date: string; time: string };
}

/** Made-up orders in memory, with a latency and faults to try the bot against. */
export class OrderStore {
  latencySecs: number;
  fault: Fault = "none";
  readonly orders: Order[];
  readonly #changes = new Map<string, "pending" | "done">();

  constructor({ latencySecs = 0, today = new Date() } = {}) {
    this.latencySecs = latencySecs;
    const day = (ahead: number): string =>
      new Date(Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() + ahead)).toISOString().slice(0, 10);
    this.orders = [
      {
        number: "12345",
        item: "dishwasher",
        status: "being packed",
        date: day(5),
        address: "18 Elm Street, Dayton",
        installation: { date: day(6), time: "10:00" },
      },
      {
        number: "24680",
        item: "washing machine",
        status: "on its way",
        date: day(2),
        address: "7 Lake Road, Salem",
        installation: { date: day(3), time: "14:30" },
      },
      { number: "50417", item: "microwave", status: "delivered", date: day(-3), address: "290 Hill Avenue, Austin" },
    ];
  }

  async find(number: string, signal: AbortSignal): Promise<Order | undefined> {
    await this.#trouble(signal);
    return this.peek(number);
  }

  /** With no latency or fault, as a read-back needs. */
  peek(number: string): Order | undefined {
    return this.orders.find((order) => order.number === number);
  }

  /** False if it is too late for this order. The same key again changes nothing. */
  async changeAddress(number: string, address: string, key: string, signal: AbortSignal): Promise<boolean> {
    if (this.#changes.get(key) === "done") return true;
    this.#changes.set(key, "pending");
    try {
      await this.#trouble(signal);
      const order = this.peek(number);
      if (!order || order.status === "delivered") return false;
      order.address = address;
      this.#changes.set(key, "done");
      if (this.fault === "answer lost") throw new Error("The order system's answer was lost");
      return true;
    } finally {
      if (this.#changes.get(key) === "pending") this.#changes.delete(key);
    }
  }

  changeState(key: string): "pending" | "done" | undefined {
    return this.#changes.get(key);
  }

  async #trouble(signal: AbortSignal): Promise<void> {
    const { latencySecs, fault } = this;
    if (fault === "hang" && !signal.aborted) await once(signal, "abort");
    else if (latencySecs > 0) await sleep(latencySecs * 1000, undefined, { signal });
    signal.throwIfAborted();
    if (fault === "error") throw new Error("The order system is down");
  }
}
