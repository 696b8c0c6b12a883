import type { Tool as ListedTool } from "@modelcontextprotocol/client";
import type { JsonSchema } from "../../core/conversation.js";
import { type RefusalSentence, refused } from "../results.js";
import { type Args, type Tool, tool, type ToolContext, type ToolOptions } from "../tool.js";
import { unlessFailed } from "../values/reports-failure.js";
import { dataOf, textOf } from "./content.js";
import { offeredName } from "./names.js";
import type { McpContext, McpToolOptions } from "./options.js";
import type { McpServer, Request } from "./server.js";

export interface Catalogue {
  server: McpServer;
  listed: ReadonlyMap<string, ListedTool>;
  overrides: ReadonlyMap<string, McpToolOptions>;
}

export function isWrite(listed: ListedTool, override: McpToolOptions = {}): boolean {
  return listed.annotations?.readOnlyHint !== true || override.effect === "write";
}

/** One of the server's tools as one of ours. It throws whatever `tool()` does. */
export function adopt(catalogue: Catalogue, listed: ListedTool): Tool {
  const { server, overrides } = catalogue;
  const override = overrides.get(listed.name) ?? {};
  const { result, refusal, progress, readBack, reconcile, ...own } = override as Readonly<Functions<McpToolOptions>>;
  const write = isWrite(listed, override);
  const full = (context: ToolContext): McpContext => ({
    ...context,
    read: (name, args = {}) => read(catalogue, name, args, context.signal),
  });

  async function run(args: Args, context: ToolContext): Promise<unknown> {
    const onprogress: Request["onprogress"] = (update) => {
      const sentence = progress?.(update);
      if (sentence) context.progress(sentence);
    };
    const request = {
      tool: listed,
      args,
      signal: context.signal,
      idempotencyKey: write ? context.idempotencyKey : undefined,
      onprogress: progress && onprogress,
    };
    const data = await ask(server, request, (text) => refusal?.(text, args, full(context)));
    if (result) return result(data, args, full(context));
    return write ? unlessFailed(data) : data;
  }

  // In MCP a bare object is a tool with no parameters. Some providers also refuse one with no `properties`.
  const parameters = own.parameters ?? { properties: {}, ...listed.inputSchema };
  return tool({
    ...own,
    name: own.name ?? offeredName(listed.name, [...catalogue.listed.keys()]),
    description: own.description ?? (listed.description?.trim() || listed.title?.trim() || listed.name),
    parameters,
    effect: write ? "write" : "read",
    readBack: readBack && ((args: Args, context: ToolContext) => readBack(args, full(context))),
    reconcile: reconcile && ((args: Args, context: ToolContext) => reconcile(args, full(context))),
    run,
  } as ToolOptions<JsonSchema, Record<string, unknown>>);
}

/** Methods as plain functions, which is how they are called. */
type Functions<T> = { [Key in keyof T]: T[Key] };

async function read(
  { server, listed, overrides }: Catalogue,
  name: string,
  args: Args,
  signal: AbortSignal,
): Promise<unknown> {
  const found = listed.get(name);
  if (!found) throw new Error(`read(): the server has no tool "${name}"`);
  if (isWrite(found, overrides.get(name)))
    throw new Error(`read(): "${name}" is a write, so it needs the caller's yes`);
  return ask(server, { tool: found, args, signal });
}

/** A server reports any exception as `isError`, even one after its commit. So by itself that proves nothing. */
async function ask(server: McpServer, request: Request, refusal?: (text: string) => RefusalSentence): Promise<unknown> {
  const result = await server.call(request);
  if (!result.isError) return dataOf(result);
  const text = textOf(result);
  const sentence = await refusal?.(text);
  throw sentence ? refused(sentence) : new Error(`The MCP tool reported an error: ${server.secrets.describe(text)}`);
}
