import { type Browser, chromium } from "playwright-core";

export interface BrowserOptions {
  /** The path of a WAV that plays once, from when a page opens the microphone. Without one, access is denied. */
  microphone?: string;
}

/** The system's Chromium, or the one at CHROMIUM_PATH, with its own network traffic switched off. */
export function launchBrowser({ microphone }: BrowserOptions = {}): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM_PATH ?? "/usr/bin/chromium",
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      // Always fake devices, so that a test never opens the developer's own microphone.
      "--use-fake-device-for-media-stream",
      ...(microphone
        ? ["--use-fake-ui-for-media-stream", `--use-file-for-fake-audio-capture=${microphone}%noloop`]
        : ["--use-fake-ui-for-media-stream=deny"]),
    ],
  });
}
