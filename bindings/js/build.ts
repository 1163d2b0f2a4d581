// Fills dist/ from the WebAssembly module that is named: its types, and one ES module.
import { execFileSync } from "node:child_process";
import { copyFile, readFile, rm, writeFile } from "node:fs/promises";

import { build } from "esbuild";

import { Engine } from "./src/engine.js";
import { keyOf, type Keys } from "./src/flags.js";

interface Flag {
  tool: string;
  name: string;
  valueName: string;
  help: string;
  /** A switch that is "on" is so by default, and no flag turns it off. */
  kind: "switch" | "on" | "number" | "string" | "any";
}

interface Tables {
  flag: Flag[];
  pass: { flag: string; summary: string }[];
}

function typeOf({ kind, valueName }: Flag): string {
  if (kind === "switch") return "boolean";
  if (kind === "number") return "number | bigint";
  if (kind === "string") return "string";
  if (valueName.includes("=")) return "Settings";
  if (/^\w+(\|\w+)+$/.test(valueName)) return valueName.replace(/\w+/g, '"$&"');
  return "string | number | readonly string[] | readonly number[]";
}

function declare({ flag: flags, pass: passes }: Tables): string {
  const isPass = ({ tool, name }: Flag) =>
    tool === "Optimize" && passes.some(({ flag }) => flag === name);
  const passInfos = passes.map((pass) => ({
    ...pass,
    valueName: flags.find((flag) => isPass(flag) && flag.name === pass.flag)?.valueName ?? "",
  }));
  // One without help is spirv-opt's name for a pass.
  const options = flags.filter((flag) => flag.help && flag.kind !== "on" && !isPass(flag));
  const interfaces = [];
  const keys: Record<string, Keys> = {};
  for (const tool of new Set(flags.map(({ tool }) => tool))) {
    const own = options.filter((flag) => flag.tool === tool);
    const byKey = [...new Map(own.map((flag) => [keyOf(flag.name), flag]))];
    const fields = byKey.map(
      ([key, flag]) => `  /** ${flag.help} */\n  ${key}?: ${typeOf(flag)};\n`,
    );
    interfaces.push(`export interface ${tool} {\n${fields.join("")}}`);
    keys[tool] = Object.fromEntries(
      byKey.map(([key, { name, kind }]) => [key, { flag: name, isSwitch: kind === "switch" }]),
    );
  }
  return `// Made by build.ts from the library's tables.
import type { Settings } from "./flags.js";

export type PassFlag = ${passes.map(({ flag }) => `"${flag}"`).join(" | ")};

/** Every recipe and pass. One with a valueName is given as "FLAG=VALUE". */
export const passes: readonly { flag: PassFlag; summary: string; valueName: string }[] =
  ${JSON.stringify(passInfos)};

export const keys = ${JSON.stringify(keys)};

${interfaces.join("\n\n")}
`;
}

const wasm = await readFile(process.argv[2] ?? "");
process.chdir(import.meta.dirname);
const tables = new Engine(await WebAssembly.compile(wasm)).call("tables", [], []);
await writeFile("src/tables.generated.ts", declare(tables as unknown as Tables));
await rm("dist", { recursive: true, force: true });
await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["src/index.ts"],
  outfile: "dist/spry.js",
  bundle: true,
  format: "esm",
  target: "es2022",
});
execFileSync("npx", ["tsc", "--project", "src"], { stdio: "inherit" });
await writeFile("dist/spry.wasm", wasm);
await copyFile("../../LICENSE", "dist/LICENSE");
