// Installs the tarball outside the checkout, and runs the examples of the docs with it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { serve } from "../../../playground/site.js";
import { launchChromium, root, source, temporaryFolder } from "./support.js";

const home = await temporaryFolder();
const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { cwd: home, encoding: "utf8" });

const tarball = readdirSync(join(root, "build-web")).find((name) => name.endsWith(".tgz")) ?? "";
writeFileSync(join(home, "package.json"), '{ "type": "module" }');
run("npm", "install", "--offline", "--no-audit", join(root, "build-web", tarball));
cpSync(join(root, "examples"), join(home, "examples"), { recursive: true });

/** Each block in this language, with the block of text after it that has its output. */
function examples(language: string): { code: string; output: string }[] {
  const pattern = new RegExp(`^~~~${language}\n([^~]*)~~~\n(?:\n~~~text\n([^~]*)~~~)?`, "gm");
  const found = [...source("docs/javascript.md").replaceAll("```", "~~~").matchAll(pattern)];
  assert.ok(found.length > 0);
  return found.map(([, code = "", output = ""]) => ({ code, output }));
}

test("the examples for Node, each of which continues the one before", () => {
  const all = examples("js");
  writeFileSync(join(home, "example.js"), all.map(({ code }) => code).join("\n"));
  assert.equal(run(process.execPath, "example.js"), all.map(({ output }) => output).join(""));
});

test("the example in TypeScript, by the installed types", () => {
  writeFileSync(
    join(home, "example.ts"),
    examples("ts")
      .map(({ code }) => code)
      .join("\n"),
  );
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022,dom"];
  const tsc = spawnSync(join(root, "node_modules/.bin/tsc"), [...flags, "example.ts"], {
    cwd: home,
  });
  assert.equal(tsc.status, 0, String(tsc.stdout));
});

test("the example for browsers", async (t) => {
  const [{ code, output } = assert.fail()] = examples("html");
  writeFileSync(join(home, "index.html"), code);
  const server = await serve(home, 0);
  t.after(server.stop);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.url);
  assert.equal(await page.locator("body").filter({ hasText: /\S/ }).textContent(), output.trim());
});
