import { existsSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { now, picker } from "./phone.js";

const file = new URL("../../../shared/data/requests.jsonl", import.meta.url);
const present = existsSync(file);

beforeAll(() => picker.prepare!(), 300_000);

(present ? describe : describe.skip)(`public requests${present ? "" : " (skipped: ../shared/data is absent)"}`, () => {
  test("reach their tools, and off-topic lines run none", async () => {
    const lines = readFileSync(file, "utf8").trim().split("\n");
    const rows: { text: string; tool: string | null }[] = lines.map((line) => JSON.parse(line));
    const textsOf = (name: string | null) => rows.filter(({ tool }) => tool === name).map(({ text }) => text);
    const names = [...new Set(rows.flatMap(({ tool }) => tool ?? []))];
    const tools = names.map((name) => ({
      name,
      description: "",
      parameters: {},
      issued: [],
      examples: textsOf(name).slice(0, 3),
    }));
    const shareRight = async (cases: (readonly [string, string | undefined])[]) => {
      let right = 0;
      for (const [content, name] of cases) {
        const request = { messages: [{ role: "user", content }], tools, toolChoice: "auto", now } as const;
        let ran: string | undefined;
        for await (const event of picker.stream(request, { signal: new AbortController().signal })) {
          if (event.type === "tool-call") ran = event.call.name;
        }
        if (ran === name) right++;
      }
      return right / cases.length;
    };
    const requests = names.flatMap((name) =>
      textsOf(name)
        .slice(3)
        .map((text) => [text, name] as const),
    );
    expect(await shareRight(requests)).toBeGreaterThanOrEqual(0.95);
    expect(await shareRight(textsOf(null).map((text) => [text, undefined]))).toBeGreaterThanOrEqual(0.95);
  }, 300_000);
});
