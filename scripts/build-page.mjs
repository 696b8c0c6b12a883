import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: [
    { in: "src/web/index.html", out: "index" },
    { in: "src/web/icon.svg", out: "icon" },
    { in: "src/web/main.ts", out: "page" },
    { in: "src/web/styles/index.css", out: "page" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  logLevel: "warning",
});

// The bundle redistributes these packages, and their licences ask that their notices go with it.
const inputs = Object.keys(metafile.inputs);
const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const notices = [...folders]
  .sort((a, b) => a.localeCompare(b))
  .map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = readdirSync(join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
  });
writeFileSync(join(root, "dist/web/licenses.txt"), notices.join("\n\n----\n\n"));
