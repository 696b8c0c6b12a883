import { progressBar } from "../../src/cli/progress.js";

function download(isTTY) {
  let text = "";
  const bar = progressBar({ isTTY, write: (chunk) => (text += chunk) } as any);
  for (let loadedBytes = 0; loadedBytes <= 50e6; loadedBytes += 1e4) {
    for (const name of ["voice", "hearing"]) bar.update({ name, loadedBytes, totalBytes: 50e6 });
  }
  bar.end();
  return text;
}

test("a terminal gets one bar for all downloads", () => {
  expect(download(true)).toMatch(/^[^\n]*\r[^\r]*\[#{30}\] 100 of 100 MB\n$/);
});

test("a log gets a line at each tenth", () => {
  expect(download(false).match(/\d+(?= of \d+ MB\n)/g)).toEqual([
    "0",
    "10",
    "20",
    "30",
    "40",
    "50",
    "60",
    "70",
    "80",
    "90",
    "100",
  ]);
});
