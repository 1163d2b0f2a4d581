// Builds the playground into dist/, which any server for files can serve.
import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";

import * as esbuild from "esbuild";

const here = import.meta.dirname;
const dist = join(here, "dist");

async function readExamples(): Promise<Record<string, string>> {
  const folder = join(here, "../examples/shaders");
  const examples: Record<string, string> = {};
  for (const file of (await readdir(folder)).sort()) {
    const { name, ext } = parse(file);
    if (ext === ".spvasm") examples[name] = await readFile(join(folder, file), "utf8");
  }
  return examples;
}

/** Of spry, and of each package that the bundles hold. */
async function readLicences(inputs: string[]): Promise<string> {
  const packages = inputs.flatMap((path) => /.*node_modules\/(@.*?\/)?[^/]*/.exec(path)?.[0] ?? []);
  let text = "";
  for (const folder of ["..", ...new Set(packages)]) {
    const licence = await readFile(join(here, folder, "LICENSE"), "utf8");
    text += `== ${folder.split("node_modules/")[1] ?? "spry"}\n\n${licence}\n`;
  }
  return text;
}

export async function build(): Promise<void> {
  await rm(dist, { recursive: true, force: true });
  const { metafile } = await esbuild.build({
    absWorkingDir: here,
    entryPoints: ["src/main.ts", "src/worker.ts", "style.css", "index.html"],
    entryNames: "[name]",
    outdir: dist,
    loader: { ".html": "copy" },
    define: { EXAMPLES: JSON.stringify(await readExamples()) },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    metafile: true,
  });
  await copyFile(fileURLToPath(import.meta.resolve("spry/spry.wasm")), join(dist, "spry.wasm"));
  await writeFile(join(dist, "LICENSES.txt"), await readLicences(Object.keys(metafile.inputs)));
}

/** On this machine only, at the first free port from 8000 unless one is given. */
export async function serve(
  folder = dist,
  port?: number,
): Promise<{ url: string; stop: () => Promise<void> }> {
  const server = await esbuild.context({ write: false });
  const bound = await server.serve({ servedir: folder, host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${bound.port}/`, stop: () => server.dispose() };
}

if (process.argv[1] === import.meta.filename) {
  if (process.argv[2] === "serve") console.log(`The playground is at ${(await serve()).url}`);
  else await build();
}
