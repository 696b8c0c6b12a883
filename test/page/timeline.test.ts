import { expect, test } from "@jest/globals";
import { eventually, expectText, usePages } from "./open-page.js";

const open = usePages();

test("the timeline grows with the call, takes changes, stops at the end and starts afresh", async () => {
  const { page, bot, call } = await open();
  const send = (now, ...items) => bot.send("server-message", { type: "timeline", now, items });
  await call();
  const tool = { id: 0, type: "tool", name: "<b>find</b>", callId: "c", arguments: "{}", start: 100_000 };
  send(100_000, { ...tool, timeoutSecs: 5, deadline: 105_000 });
  const box = () => page.locator(".tl-lane-tools .tl-bar").boundingBox();
  let first;
  await eventually(async () => expect((first = await box())).not.toBeNull());
  await eventually(async () => expect((await box()).width).toBeGreaterThan(first.width));
  expect((await box()).x).toBeLessThan(page.viewportSize().width);

  send(105_000, { ...tool, timeoutSecs: 5, deadline: 105_000, end: 105_000, status: "timeout" });
  await expectText(page, ".tl-story p", "<b>find</b> passed its 5 s deadline.");
  await page.click("#call");
  await expectText(page, ".tl-story p", /deadline/, "The call ended.");
  await call();
  await expectText(page, ".tl-story p");
  expect(await page.locator(".tl-bar").count()).toBe(0);
}, 60_000);
