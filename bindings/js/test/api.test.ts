import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { load, passes, SpryError } from "spry";

import { errorCodes } from "../src/error.js";
import { fragment, shader, source } from "./support.js";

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
  assert.throws(() => spry.diff(module, module.subarray(0, 24)), {
    input: "after",
    wordOffset: 5,
    message: /^after: word 5/,
  });
  const cut = module.subarray(0, 24);
  assert.throws(() => spry.verify(cut, module, { skipValidation: true }), { input: "before" });
  assert.throws(() => spry.link({ "main.spv": module, "noise.spv": cut }), /noise\.spv/);
  assert.throws(() => spry.link(module as never), TypeError);
  for (const damaged of [new Uint8Array(), cut, module.subarray(1), "", "OpNoop"]) {
    const { valid, errors } = spry.validate(damaged);
    assert.deepEqual([valid, errors.length], [false, 1]);
  }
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

test("a text may have any encoding, and a module either byte order", () => {
  const text = spry.disassemble(module);
  const windows = "\ufeff" + text.replaceAll("\n", "\r\n");
  const utf16 = () => Buffer.from(windows, "utf16le");
  for (const each of [windows, Buffer.from(windows), utf16(), utf16().swap16()]) {
    assert.deepEqual(spry.assemble(each), spry.assemble(text));
  }
  assert.deepEqual(spry.optimize(windows), spry.optimize(text));
  assert.throws(() => spry.assemble("OpNoop", { fileName: "a.spvasm" }), /a\.spvasm:1:1/);
  const swap = (bytes: Uint8Array) => Buffer.from(bytes).swap32();
  assert.deepEqual(swap(spry.optimize(swap(module))), Buffer.from(spry.optimize(module)));
});

test("a byte that is not UTF-8 stays in a module, and prints as U+FFFD", () => {
  const odd = Buffer.from(module);
  odd[odd.indexOf("main") + 1] = 0xff;
  assert.ok(Buffer.from(spry.optimize(odd)).includes("6dff696e00", 0, "hex"));
  assert.ok(spry.disassemble(odd).includes("m\ufffdin"));
});

test("input is validated first, and an error in a text has its line", () => {
  const line = invalid.split("\n").findIndex((text) => text.includes("OpFAdd")) + 1;
  for (const tool of [spry.optimize, spry.specialize, spry.reflect]) {
    assert.throws(() => tool(invalid), { code: "invalid", line, message: /OpFAdd/ });
    assert.ok(tool(invalid, { skipValidation: true }));
  }
  assert.throws(() => spry.verify(module, invalid), { input: "after", line });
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

test("what a pass says reaches the caller", (t) => {
  const warn = t.mock.method(console, "warn", () => undefined);
  spry.optimize(module, { passes: ["--loop-peeling"] });
  assert.match(String(warn.mock.calls[0]?.arguments[0]), /--loop-peeling does nothing/);

  const options = { passes: ["--analyze-live-input"] };
  assert.throws(() => spry.optimize(fragment, options), /onLiveInputs/);
  const found: string[] = [];
  spry.optimize(fragment, { ...options, onLiveInputs: (live) => found.push(live) });
  assert.deepEqual(found, ["2,PointSize,ClipDistance,CullDistance"]);
});

test("no passes optimize nothing", () => {
  const idle = shader("%result = OpIAdd u32 %x, 0");
  assert.doesNotMatch(spry.disassemble(spry.optimize(idle)), /OpIAdd/);
  assert.match(spry.disassemble(spry.optimize(idle, { passes: [] })), /OpIAdd/);
});

test("a wrong option is an error that names the nearest", () => {
  const refuses = (options: object, message: RegExp) =>
    assert.throws(() => spry.optimize(module, options), { code: "argument", message });
  const misuses = (options: object, message: RegExp) =>
    assert.throws(() => spry.optimize(module, options), { name: "TypeError", message });
  misuses({ fastMaths: true }, /did you mean '?fastMath/);
  misuses({ lenient: false }, /unknown option 'lenient'/);
  misuses({ stripDebug: true }, /put '--strip-debug' in 'passes'/);
  misuses({ entryPoint: true, fastMath: true }, /'entryPoint' takes a value/);
  misuses({ passes: "-Os" }, /must be an array/);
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
  assert.throws(() => spry.specialize(text, { set: { wide: -1 } }), { message: /^wide=-1: / });
  const holds = (value: number, id: number, bits: ArrayBufferView) =>
    Buffer.from(spry.specialize(text, { set: new Map([[id, value]]) })).includes(
      Buffer.from(bits.buffer),
    );
  for (const value of [NaN, Infinity, -Infinity, -1e-45, 3e38]) {
    assert.ok(holds(value, 0, Float32Array.of(value)), String(value));
  }
  assert.ok(holds(2 ** 63, 1, BigUint64Array.of(2n ** 63n)));
});

test("verify takes the values of specialize, with options in any order", () => {
  const text = source("examples/python/scale.spil");
  const set = { kCount: 3, 1: -Infinity, kNegate: true };
  const variant = spry.specialize(text, { set });
  assert.equal(spry.verify(text, variant, { set }).verdict, "same");
  const options = { ignoreAbsentIds: true, set: { ...set, kCount: 2, kAbsent: 1 } };
  assert.equal(spry.verify(text, variant, options).verdict, "different");
  const fixed = (push: ArrayLike<number>) => spry.specialize(text, { known: { push } });
  assert.deepEqual(fixed(Float32Array.of(-0)), fixed([-0]));
});

test("every pass in the table runs", () => {
  assert.ok(passes.length > 30);
  for (const { flag, valueName } of passes) {
    const input = flag === "--analyze-live-input" ? fragment : module;
    const run = () => spry.optimize(input, { passes: [flag], onLiveInputs: () => undefined });
    if (valueName) assert.throws(run, /needs a value/);
    else assert.ok(spry.validate(run()).valid, flag);
  }
});

test("verify tells the verdicts apart", () => {
  assert.equal(spry.verify(module, shader("%result = OpIMul u32 %x, 2")).verdict, "same");
  const found = spry.verify(module, shader("%result = OpIMul u32 %x, 3"), { workgroups: [2, 3] });
  assert.equal(found.verdict, "different");
  assert.match(found.runFlags ?? "", /--workgroups 2,3,1/);
  assert.deepEqual(spry.verify(module, module).sideEffects, { covered: 1, blocks: 1 });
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
