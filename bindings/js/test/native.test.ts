// The package gives the same bytes as the command that SPRY_COMMAND names.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { load, type OptimizeOptions } from "spry";

import { root, source, temporaryFolder } from "./support.js";

const command = process.env.SPRY_COMMAND ?? "spry";
const spry = await load();
const work = await temporaryFolder();

function native(...words: string[]): Buffer {
  const { stdout, error } = spawnSync(command, words, { cwd: work, maxBuffer: 2 ** 28 });
  if (error) throw error;
  return stdout;
}

/** Keeps a failure's message short. */
function assertSame(found: Uint8Array | string, expected: Buffer, what: string): void {
  assert.ok(expected.equals(Buffer.from(found)), `${what} differs`);
}

function filesIn(folder: string, ending: string): string[] {
  const names = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(root, folder, name));
}

writeFileSync(join(work, "floats.spil"), execFileSync(join(root, "tests/platforms/floats")));
const texts = [join(work, "floats.spil")].concat(
  ...["examples/shaders", "tests/shaders/cases"].map((folder) => filesIn(folder, ".spvasm")),
);
// Without the peers there is no corpus, which CI does not allow.
const hasCorpus = existsSync(join(root, "corpus/slice")) || "CI" in process.env;
const binaries = hasCorpus ? filesIn("corpus/slice", ".spv").sort() : [];

mkdirSync(join(work, "in"));
const modules = [...texts, ...binaries].map((origin, index) => {
  const bytes = origin.endsWith(".spv") ? readFileSync(origin) : native("as", origin, "-o", "-");
  writeFileSync(join(work, `in/${index}.spv`), bytes);
  return { origin, bytes, name: `${index}.spv`, path: `in/${index}.spv` };
});
const sample = modules.filter((_, index) => index < texts.length || index % 8 === 0);

test("the version", () => {
  const { version } = JSON.parse(source("bindings/js/package.json")) as { version: string };
  assert.ok(native("--version").toString().split(/\s/).includes(version));
});

const recipes: [string, OptimizeOptions][] = [
  ["-O", {}],
  ["-Os --canonicalize-ids", { passes: ["-Os", "--canonicalize-ids"] }],
  ["--fast-math --no-unroll", { fastMath: true, noUnroll: true }],
];
for (const [flags, options] of recipes) {
  test(`optimize ${flags}`, () => {
    execFileSync(command, ["opt", "in", "-o", "out", ...flags.split(" ")], {
      cwd: work,
      stdio: "pipe",
    });
    for (const { origin, bytes, name } of modules) {
      assertSame(spry.optimize(bytes, options), readFileSync(join(work, "out", name)), origin);
    }
  });
}

test("disassemble and assemble", () => {
  for (const { origin, bytes, path } of sample) {
    for (const readable of [false, true]) {
      const text = spry.disassemble(bytes, { readable });
      assertSame(text, native("dis", path, ...(readable ? ["--readable"] : [])), origin);
      writeFileSync(join(work, "text"), text);
      assertSame(spry.assemble(text), native("as", "text", "-o", "-"), origin);
    }
  }
});

test("reflect and specialize", () => {
  for (const { origin, bytes, path } of sample) {
    const reflection = spry.reflect(bytes);
    assert.deepEqual(reflection, JSON.parse(native("reflect", path, "--json").toString()), origin);
    const switches = reflection.specialization_constants.filter(({ type }) => type === "bool");
    const set = switches.map(({ id }) => `${id}=${id % 2}`);
    for (const level of ["prune", "full"] as const) {
      const flags = [`--level=${level}`, ...set.map((setting) => `--set=${setting}`)];
      const expected = native("specialize", path, "-o", "-", ...flags);
      assertSame(spry.specialize(bytes, { set, level }), expected, origin);
    }
  }
});

test("diff and verify", () => {
  for (const { origin, bytes, path } of sample) {
    const optimized = spry.optimize(bytes);
    writeFileSync(join(work, "after.spv"), optimized);
    const lines = native("diff", path, "after.spv").toString().split("\n");
    assertSame(spry.diff(bytes, optimized).text, Buffer.from(lines.slice(2).join("\n")), origin);
    // The host's C library computes the interpreter's floats, so only the verdict must agree.
    const { verdict } = spry.verify(bytes, optimized, { runs: 2, stepLimit: 20_000 });
    const flags = ["verify", path, "after.spv", "--runs=2", "--step-limit=20000"];
    const { status } = spawnSync(command, flags, { cwd: work });
    assert.equal({ same: 0, different: 1, undecided: 3 }[verdict], status, origin);
  }
});

test("link", () => {
  const parts = ["examples/link/main.spil", "examples/link/tonemap.spil"];
  const expected = native("link", ...parts.map((part) => join(root, part)), "-o", "-");
  assertSame(spry.link(parts.map(source)), expected, "the linked module");
});
