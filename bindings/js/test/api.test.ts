import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { load, passes, SpryError } from "spry";

import { errorCodes } from "../src/error.js";
import { shader, source } from "./support.js";

const spry = await load();
const doubling = shader("%result = OpIAdd u32 %x, %x");
const module = spry.assemble(doubling);
const invalid = shader("%result = OpFAdd u32 %x, %x");

test("a module is any buffer, view or text, and a result is the caller's own", () => {
  const expected = spry.optimize(module);
  const kept = expected.slice();
  const padded = new Uint8Array(module.length + 3);
  padded.set(module, 1);
  const shared = new SharedArrayBuffer(module.length);
  new Uint8Array(shared).set(module);
  const foreign = runInNewContext("Uint8Array.from(module).buffer", { module }) as ArrayBuffer;
  const views = [new Uint32Array(module.buffer), new DataView(padded.buffer, 1, module.length)];
  for (const input of [module.buffer, shared, foreign, Buffer.from(module), doubling, ...views]) {
    assert.deepEqual(spry.optimize(input), expected);
  }
  spry.optimize(source("examples/shaders/lighting.spvasm"));
  assert.deepEqual(expected, kept);
  for (const wrong of [undefined, null, 5, [1, 2], {}]) {
    assert.throws(() => spry.optimize(wrong as never), TypeError);
  }
});

test("a damaged module is an error with its place", () => {
  assert.throws(() => spry.optimize(new Uint8Array()), { name: "SpryError", code: "malformed" });
  assert.throws(() => spry.disassemble(module.subarray(0, 41)), {
    code: "malformed",
    wordOffset: 10,
  });
  assert.throws(() => spry.diff(module, module.subarray(0, 24)), { input: 1, wordOffset: 5 });
  assert.throws(() => spry.link([]), SpryError);
});

test("mistakes in a text have lines and columns", () => {
  assert.throws(
    () => spry.assemble("OpNop\n  OpNoop\nOpCapability Shadr"),
    (error: SpryError) => {
      assert.deepEqual([error.code, error.line, error.column], ["syntax", 2, 3]);
      assert.deepEqual(
        error.problems.map(({ line, column }) => [line, column]),
        [
          [2, 3],
          [3, 14],
        ],
      );
      return true;
    },
  );
});

test("input is validated first, and an error in a text has its line", () => {
  const line = invalid.split("\n").findIndex((text) => text.includes("OpFAdd")) + 1;
  for (const tool of [spry.optimize, spry.specialize, spry.reflect]) {
    assert.throws(() => tool(invalid), { code: "invalid", line, message: /OpFAdd/ });
    assert.ok(tool(invalid, { skipValidation: true }));
  }
  assert.throws(() => spry.verify(module, invalid), { input: 1, line });
  const { valid, errors } = spry.validate(spry.assemble(invalid));
  assert.deepEqual([valid, errors.length, errors[0]?.line], [false, 1, undefined]);
  assert.match(errors[0]?.instruction ?? "", /%result = OpFAdd/);
  assert.deepEqual(spry.validate(module), {
    valid: true,
    truncated: false,
    errors: [],
    warnings: [],
  });
});

test("what the validator tolerates is a warning", () => {
  const tolerated = shader(`OpCapability GroupNonUniformBallot
    %result = OpGroupNonUniformBroadcastFirst u32 u32 2, %x`);
  const warnings: string[] = [];
  spry.reflect(tolerated, { onWarning: (warning) => warnings.push(warning) });
  assert.equal(warnings.length, 1);
  assert.deepEqual(spry.validate(tolerated, { lenient: true }).warnings, warnings);
  assert.equal(spry.validate(tolerated).errors[0]?.strict, true);
});

test("a wrong option is an error that names the nearest", () => {
  const refuses = (options: object, message: RegExp) =>
    assert.throws(() => spry.optimize(module, options), { code: "argument", message });
  refuses({ fastMaths: true }, /did you mean --fast-math/);
  refuses({ fastMaths: false }, /did you mean --fast-math/);
  refuses({ fastMath: "no" }, /takes no value/);
  refuses({ passes: ["--inlin"] }, /did you mean --inline/);
  refuses({ fuel: -1 }, /takes a number/);
  refuses({ targetEnv: "vulkan9" }, /vulkan9/);
  refuses({ skipPass: ["inline", "no such"] }, /'no such'/);
  assert.throws(() => spry.optimize(module, { targetEnv: "vulkan1.0" }), /1\.3/);
  assert.ok(spry.optimize(module, { targetEnv: undefined, fastMath: false, fuel: 2n ** 63n }));
});

test("values keep their meaning as flags", () => {
  const text = `spil 1, spirv 1.3
    OpCapability Shader OpCapability Linkage OpCapability Int64 OpMemoryModel Logical, GLSL450
    %"a b" = OpSpecConstant f32 SpecId(0) 1.0
    %wide = OpSpecConstant u64 SpecId(1) 1
    define f32 LinkageAttributes("f", Export) %f() { %1: OpReturnValue %"a b" }
    define u64 LinkageAttributes("g", Export) %g() { %2: OpReturnValue %wide }`;
  const values = { "a b": -0, 1: 2n ** 64n - 1n };
  const variant = spry.specialize(text, { set: values });
  assert.match(spry.disassemble(variant), /%float -0\n[^]*%ulong 18446744073709551615/);
  assert.deepEqual(spry.specialize(text, { set: ["0=-0", "wide=0xffffffffffffffff"] }), variant);
  assert.throws(() => spry.specialize(text, { set: { narrow: 1 } }), { code: "argument" });
});

test("every pass in the table runs", () => {
  assert.ok(passes.length > 30);
  for (const { flag, valueName } of passes) {
    const run = () => spry.optimize(module, { passes: [flag] });
    if (valueName) assert.throws(run, /needs a value/);
    else assert.ok(spry.validate(run()).valid, flag);
  }
});

test("verify tells the verdicts apart", () => {
  assert.equal(spry.verify(module, shader("%result = OpIMul u32 %x, 2")).verdict, "same");
  const found = spry.verify(module, shader("%result = OpIMul u32 %x, 3"), { workgroups: [2, 3] });
  assert.equal(found.verdict, "different");
  assert.match(found.runFlags, /--workgroups 2,3,1/);
  assert.equal(spry.verify(module, module, { stepLimit: 1 }).verdict, "undecided");
});

test("the error codes are the library's", () => {
  const names = /enum class ErrorCode[^}]*/.exec(source("include/spry/result.hpp"))?.[0] ?? "";
  assert.deepEqual(names.toLowerCase().match(/(?<=^ {2})\w+/gm), errorCodes);
});

test("load takes the WebAssembly's bytes", async () => {
  const other = await load(await readFile(new URL(import.meta.resolve("spry/spry.wasm"))));
  assert.deepEqual(other.assemble(doubling), module);
  await assert.rejects(load(new Uint8Array(8)), WebAssembly.CompileError);
});
