import { ReadableStream, type ReadableStreamDefaultReader } from "node:stream/web";

/** A stream that is opened only when it is first read. Null stands for an empty one. */
export function lazyStream<T>(open: (cancelled: AbortSignal) => Promise<ReadableStream<T> | null>): ReadableStream<T> {
  const cancelled = new AbortController();
  let reader: ReadableStreamDefaultReader<T> | undefined;
  return new ReadableStream<T>(
    {
      async pull(controller) {
        reader ??= (await open(cancelled.signal))?.getReader();
        if (cancelled.signal.aborted) return reader?.cancel();
        const next = await reader?.read();
        if (cancelled.signal.aborted) return;
        if (!next || next.done) controller.close();
        else controller.enqueue(next.value);
      },
      cancel(reason) {
        cancelled.abort();
        // It may reject with the abort above.
        return reader?.cancel(reason).catch(() => {});
      },
    },
    { highWaterMark: 0 },
  );
}
