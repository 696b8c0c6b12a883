import type { DownloadProgress } from "../services/types.js";

const WIDTH = 30;

/** One bar for all downloads together. Where the output is no terminal, it prints a line at each tenth. */
export function progressBar(out: NodeJS.WriteStream): { update(progress: DownloadProgress): void; end(): void } {
  const files = new Map<string, DownloadProgress>();
  const megabytes = (key: "loadedBytes" | "totalBytes"): number =>
    [...files.values()].reduce((sum, file) => sum + file[key], 0) / 1e6;
  let shown: number | undefined;
  return {
    update(progress) {
      files.set(progress.name, progress);
      const [loaded, total] = [megabytes("loadedBytes"), megabytes("totalBytes")];
      const share = total > 0 ? Math.min(1, loaded / total) : 0;
      const step = Math.floor(share * (out.isTTY ? 200 : 10));
      if (step === shown) return;
      shown = step;
      const bar = "#".repeat(Math.round(share * WIDTH)).padEnd(WIDTH, "-");
      const line = `Downloading models, once [${bar}] ${loaded.toFixed(0)} of ${total.toFixed(0)} MB`;
      out.write(out.isTTY ? `\r${line}` : `${line}\n`);
    },
    end() {
      if (out.isTTY && shown !== undefined) out.write("\n");
    },
  };
}
