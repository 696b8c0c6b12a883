import type { PageAbout, PageState } from "../server/page/data.js";
import { readAbout, request } from "./about.js";
import { button, byId, definitions, element, showNotice } from "./dom.js";

const POLL_MS = 1500;

/** Counts the starts and ends of changes, so that a poll from before one cannot undo it on screen. */
let changes = 0;
let changing = 0;

/** Fills in everything that belongs to the bot and not to one call, and keeps it up to date. */
export async function showSidebar(say: (text: string) => void): Promise<void> {
  const about = await readAbout();
  document.title = byId("title").textContent = about.title;
  byId("intro").textContent = about.intro;
  byId("picker-note").hidden = about.usesChatModel;

  const suggest = (text: string): HTMLElement =>
    element(
      "li",
      "",
      button(text, () => say(text)),
    );
  fillCard("suggestions", about.suggestions.map(suggest));
  if (about.services) {
    const { llm, stt, tts, vad } = about.services;
    fillCard("services", definitions(Object.entries({ Model: llm, STT: stt, TTS: tts, VAD: vad })));
  }
  const controls = about.controls.map(controlView);
  const panels = about.panels.map(panelView);
  fillCard(
    "controls",
    controls.map(({ root }) => root),
  );
  byId("panels").append(...panels.map(({ root }) => root));
  if (controls.length + panels.length === 0) return;

  const poll = async (): Promise<void> => {
    const before = changes;
    // While the server is away the last values stay; a call says so when it matters.
    const state = document.hidden ? undefined : await request<PageState>("page/state").catch(() => undefined);
    if (state && before === changes && !changing) controls.forEach((view, at) => view.show(state.controls[at] ?? null));
    if (state) panels.forEach((view, at) => view.show(state.panels[at] ?? null));
    setTimeout(() => void poll(), POLL_MS);
  };
  await poll();
}

interface View<Value> {
  root: HTMLElement;
  show(value: Value | null): void;
}

function fillCard(id: string, children: HTMLElement[]): void {
  byId(id).replaceChildren(...children);
  byId(`${id}-card`).hidden = children.length === 0;
}

function controlView({ label, choices }: PageAbout["controls"][number], position: number): View<string> {
  const inputs = choices.map((value) =>
    Object.assign(element("input", ""), { type: "radio", name: `control-${position}`, value }),
  );
  const options = inputs.map((input) => element("label", "", input, element("span", "", input.value)));
  const root = element("fieldset", "", element("legend", "", label), element("div", "choices", ...options));
  root.addEventListener("change", ({ target }) => void change(label, (target as HTMLInputElement).value));
  return { root, show: (value) => inputs.forEach((input) => (input.checked = input.value === value)) };
}

async function change(label: string, choice: string): Promise<void> {
  changes++;
  changing++;
  try {
    await request("page/control", { label, choice });
  } catch (error) {
    showNotice(`"${label}" was not changed (${(error as Error).message}). Check the server's log.`);
  } finally {
    changes++;
    changing--;
  }
}

function panelView({ title, empty }: PageAbout["panels"][number]): View<string[]> {
  const list = element("ul", "items");
  const placeholder = element("p", "empty", empty);
  const root = element("section", "card", element("h2", "", title), list, placeholder);
  root.setAttribute("aria-label", title);
  let shown = "";
  return {
    root,
    show(items) {
      // Redrawing the same items would drop the reader's selection.
      if (shown === JSON.stringify(items)) return;
      shown = JSON.stringify(items);
      list.replaceChildren(...(items ?? []).map((item) => element("li", "", item)));
      placeholder.textContent = items ? empty : "This could not be read just now.";
    },
  };
}
