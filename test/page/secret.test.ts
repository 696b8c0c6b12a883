import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reply } from "holdline";
import { afterTest, bot, simpleTool, standIns, start } from "../server/helpers.js";
import { launchBrowser } from "../support/browser.js";

test("a visitor can call and book, and sees results, panels and the timeline only with the secret", async () => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(folder, { recursive: true }));
  const tools = [
    simpleTool("find", { run: () => ({ staff_note: "pays late" }) }),
    simpleTool("book", { effect: "write", readBack: () => "Shall I book it?", run: () => reply("Booked.") }),
  ];
  const script = ({ messages }) => ({ calls: [{ name: messages.at(-1).role === "user" ? "find" : "book" }] });
  const server = await start(bot({ ...standIns({ script }), tools }), {
    journal: join(folder, "journal.db"),
    page: { panels: [{ title: "Outbox", items: () => ["A text to Ada"] }] },
  });
  const browser = await launchBrowser();
  afterTest(() => browser.close());
  const page = await browser.newPage();

  const seen = async () => {
    await page.fill("#message", "Book it.");
    await page.press("#message", "Enter");
    await page.getByRole("button", { name: "Yes (press 1)" }).click();
    await page.waitForSelector('#writes [data-state="done"]');
    const text = await page.textContent("body");
    const [timeline, note] = [await page.isVisible("#timeline"), await page.isVisible("#secret-note")];
    return { result: text.includes("pays late"), panel: text.includes("A text to Ada"), timeline, note };
  };
  await page.goto(server.url);
  expect(await seen()).toEqual({ result: false, panel: false, timeline: false, note: true });
  await page.goto(server.pageUrl);
  await page.getByText("A text to Ada").waitFor();
  expect(await seen()).toEqual({ result: true, panel: true, timeline: true, note: false });
});
