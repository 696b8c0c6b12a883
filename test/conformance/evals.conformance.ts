import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, test } from "@jest/globals";
import { reply } from "holdline";
import { z } from "zod";
import { bot, simpleTool, standIns, start } from "../server/helpers.js";
import { runPython } from "./python.js";

test("Pipecat's eval harness passes a tool call and a cancellation, and fails what the bot does not do", async () => {
  const runs = [];
  const lookup = simpleTool("lookup", {
    parameters: z.object({ order: z.string() }),
    async run({ order }, { signal }) {
      if (order === "z9") await once(signal, "abort");
      runs.push(signal.aborted ? `${order} aborted` : order);
      return reply(`Order ${order} has shipped.`);
    },
  });
  const script = ({ messages }) => {
    const order = /order (\w+)/.exec(messages.at(-1).content)?.[1];
    return order ? { calls: [{ name: "lookup", arguments: { order } }] } : "We open at nine.";
  };
  const server = await start(bot({ ...standIns({ script }), tools: [lookup] }));
  const file = fileURLToPath(new URL("scenarios.yaml", import.meta.url));

  const results = await runPython("run_evals.py", file, server.pageUrl);

  const passed = { passed: true, failures: [] };
  const failed = (reason) => ({ passed: false, failures: [expect.stringMatching(reason)] });
  expect(results).toEqual({
    "orders/tool call": passed,
    "orders/cancellation": passed,
    "orders/no such call": failed(/\(function_call\)/),
    "orders/wrong arguments": failed(/\(function_call\).*b2/),
    "orders/not cancelled": failed(/\(function_call_stopped\)/),
    "orders/wrong reply": failed(/response\).*eleven/),
  });
  expect(runs.slice(0, 2)).toEqual(["a1", "z9 aborted"]);
  expect(server.errors).toEqual([]);
});
