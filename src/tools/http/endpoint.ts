import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { errorMessage } from "../../core/error-message.js";
import type { Outgoing } from "../../core/http.js";
import { phrases as english } from "../../speech/english/phrases.js";
import { allProperties } from "../../core/json-schema/merge.js";
import { declined, notDone, type RefusalSentence } from "../results.js";
import type { Args, Callback, ToolContext, ToolDefinition } from "../tool.js";
import { unlessFailed } from "../values/reports-failure.js";
import { dataIn, MAX_RESPONSE_BYTES, readText } from "./body.js";
import { type HeaderValues, isRecord, readHeaders } from "./headers.js";
import { sendFollowing, sendOnce } from "./send.js";
import { type Answer, inconclusive, isRejection, rejection } from "./statuses.js";
import { UrlTemplate } from "./url-template.js";

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] as const;
/** The methods that `httpTool` sends. */
export type HttpMethod = (typeof METHODS)[number];

/** What `result` and `statuses` get: the context of a tool, with the status and headers of the response. */
export interface HttpResponseContext<State> extends ToolContext<State> {
  status: number;
  headers: Readonly<Record<string, string | string[] | undefined>>;
}

/** The request of an `httpTool`, and how its response is read. */
export interface HttpRequestOptions<Args, State, Body> {
  /** `{name}` in its path or in a query value stands for that argument. */
  url: string;
  /** Default none. */
  headers?: HeaderValues | Callback<Args, State, HeaderValues>;
  /** Added to the query. Default: for a GET, HEAD or DELETE, the arguments that `url` does not take. */
  query?: Callback<Args, State, Record<string, unknown>>;
  /** Sent as JSON. Default: for a POST, PUT or PATCH, the arguments that `url` does not take. */
  body?: Callback<Args, State, unknown>;
  /** Turns the body of a success into what `run` would return. Default: the model phrases the body. */
  result?: (body: Body, args: Args, context: HttpResponseContext<State>) => unknown;
  /** What the caller hears for a 4xx status. To list one is to say that it means nothing was changed. Default none. */
  statuses?: Readonly<
    Record<number, string | ((body: unknown, args: Args, context: HttpResponseContext<State>) => RefusalSentence)>
  >;
  /** The limit on a response's body, in bytes. Default 1,048,576. */
  maxResponseBytes?: number;
}

type Options = HttpRequestOptions<Args, Record<string, unknown>, unknown> & { method: HttpMethod };

/** The `run` of an `httpTool`. Its errors name only the method, the host and the status. */
export class Endpoint {
  readonly url: UrlTemplate;
  readonly #isWrite: boolean;
  readonly #fixedHeaders: Record<string, string>;

  constructor(
    owner: string,
    private readonly options: Options,
    tool: ToolDefinition,
  ) {
    const declared = Object.keys(allProperties(tool.spec.parameters));
    this.url = new UrlTemplate(owner, options.url, declared);
    this.#isWrite = tool.effect === "write";
    this.#fixedHeaders = typeof options.headers === "function" ? {} : readHeaders(owner, options.headers);
  }

  async call(args: Args, context: ToolContext): Promise<unknown> {
    const { method, result, statuses, maxResponseBytes = MAX_RESPONSE_BYTES } = this.options;
    const outgoing = await this.#request(args, context).catch((error: unknown) => {
      throw declined(error) ? error : notDone(`The request could not be made: ${errorMessage(error)}`);
    });
    const isWrite = this.#isWrite;
    const response = await (isWrite ? sendOnce(outgoing) : sendFollowing(outgoing));
    const { statusCode: status = 0, headers } = response;
    const answer = { request: `${method} ${outgoing.url.host}`, isWrite, status, headers };
    const full = { ...context, status, headers };

    // A 202 says only that the write was queued.
    if (status >= 200 && status < 300 && !(isWrite && status === 202)) {
      const body = dataIn(await readText(response, maxResponseBytes), headers["content-type"]);
      if (result) return result(body, args, full);
      return isWrite ? unlessFailed(body) : body;
    }
    if (!isRejection(status)) {
      response.destroy();
      throw inconclusive(answer);
    }
    const body = await errorBody(response, maxResponseBytes);
    const own = statuses?.[status];
    const sentence = (): RefusalSentence => (typeof own === "function" ? own(body?.data, args, full) : own);
    throw await rejection({ ...answer, body }, sentence, context.phrases ?? english);
  }

  async #request(args: Args, context: ToolContext): Promise<Outgoing> {
    const { method, headers, query, body } = this.options;
    const rest = Object.fromEntries(Object.entries(args).filter(([name]) => !this.url.names.includes(name)));
    const hasBody = body !== undefined || method.startsWith("P");
    const more = query ? await query(args, context) : hasBody ? {} : rest;
    if (!isRecord(more)) throw new TypeError("`query` must return an object of names and values");
    const json = hasBody ? (JSON.stringify(body ? await body(args, context) : rest) as string | undefined) : undefined;
    return {
      url: this.url.expand(args, more),
      method,
      body: json,
      signal: context.signal,
      headers: {
        accept: "application/json, */*;q=0.8",
        "accept-encoding": "identity",
        "user-agent": "holdline",
        ...(json !== undefined && { "content-type": "application/json" }),
        ...(typeof headers === "function" ? readHeaders("httpTool", await headers(args, context)) : this.#fixedHeaders),
        // With the same key, a repeated search could get the backend's stored answer.
        "idempotency-key": this.#isWrite ? context.idempotencyKey : randomUUID(),
      },
    };
  }
}

async function errorBody(response: IncomingMessage, maxBytes: number): Promise<Answer["body"]> {
  const text = await readText(response, maxBytes).catch(() => undefined);
  try {
    return text === undefined ? undefined : { data: dataIn(text, response.headers["content-type"]) };
  } catch {
    return { data: text };
  }
}
