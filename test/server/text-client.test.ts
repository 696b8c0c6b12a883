import { reply } from "holdline";
import { bot, simpleTool, standIns, start, textClient, tone, until } from "./helpers.js";

/** The read-back takes 20 s to play. */
async function atReadBack(query) {
  const booked = [];
  const book = simpleTool("book", {
    effect: "write",
    readBack: () => "Shall I book it?",
    reconcile: () => "unknown",
    run: () => (booked.push(true), reply("Booked.")),
  });
  const services = standIns({ script: [{ calls: [{ name: "book" }] }] });
  const second = new Uint8Array(tone(1, 24_000).buffer);
  services.tts.synthesize = async function* (text?: string) {
    for (let secs = 0; secs < (text === "Shall I book it?" ? 9 : 1); secs++) yield second;
  };
  const client = await textClient((await start(bot({ ...services, tools: [book] }))).url, { query });
  expect(await client.ask("Book it")).toBe("Shall I book it?");
  return { client, booked };
}

test("with skip_tts=true a text client's yes counts as soon as it has the read-back's text", async () => {
  const { client, booked } = await atReadBack("&skip_tts=true");
  expect(await client.ask("yes")).toBe("Booked.");
  expect(booked).toHaveLength(1);
  const completed = () => client.of("bot-output").filter(({ data }) => data.spoken_status === "completed");
  await until(() => completed().length === 2);
  expect(completed().map(({ data }) => data.spoken_progress.accumulated_text)).toEqual(["Shall I book it?", "Booked."]);
  expect(client.of("server-message").map(({ data }) => data.state)).toContain("awaiting");
});

test("without it, its yes is early while the read-back would still be playing", async () => {
  const { client, booked } = await atReadBack("");
  await until(() => client.of("bot-started-speaking").length);
  expect(await client.ask("yes")).not.toBe("Booked.");
  expect(booked).toEqual([]);
});
