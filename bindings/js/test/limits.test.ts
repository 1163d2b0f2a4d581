import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { gzipSync } from "node:zlib";
import { readFileSync } from "node:fs";

import { load } from "spry";

import { longShader, shader } from "./support.js";

// 32 MB, so that memory runs out soon, and as it does at the real limit.
setFlagsFromString("--wasm-max-mem-pages=512");

const spry = await load();
const small = spry.assemble(longShader(10));
const expected = spry.optimize(small);

test("the WebAssembly is under 1 MB compressed", () => {
  const { length } = gzipSync(readFileSync(new URL(import.meta.resolve("spry/spry.wasm"))));
  assert.ok(length < 1e6, `${length} bytes`);
});

test("running out of memory throws, and the next call works", () => {
  const outOfMemory = { name: "SpryError", code: "limit", message: "out of memory" };
  // Eight megabytes of valid OpNop: they can be copied in, so the tools themselves run out.
  const head = new Uint32Array(small.buffer);
  const large = new Uint32Array(2e6).fill(0x10000);
  large.set(head.subarray(0, -2));
  large.set(head.subarray(-2), large.length - 2);
  const calls = [
    () => spry.optimize(new Uint8Array(40e6)),
    () => spry.optimize(large),
    () => spry.disassemble(large),
    () => spry.assemble(longShader(150_000)),
  ];
  for (const call of calls) {
    assert.throws(call, outOfMemory);
    assert.deepEqual(spry.optimize(small), expected);
  }
});

test("running out of stack throws, and the next call works", () => {
  // Arguments fill the stack. The search ends where only the call's deepest part has no room.
  let overflowsInside = 0;
  for (let fits = 0, step = 2 ** 17; step >= 1; step /= 2) {
    try {
      Reflect.apply(() => spry.optimize(small), undefined, Array(fits + step));
      fits += step;
    } catch (error) {
      assert.ok(error instanceof RangeError);
      if (error.stack?.includes("wasm-function")) ++overflowsInside;
    }
    assert.deepEqual(spry.optimize(small), expected);
  }
  assert.ok(overflowsInside > 0);
});

test("control flow at the limit of nesting needs no deep stack", () => {
  const levels = Array.from({ length: 1023 }, (_, i) => i);
  const opens = levels.map(
    (i) => `%c${i} = OpINotEqual bool %x, ${i}
      OpSelectionMerge %merge${i}, None OpBranchConditional %c${i}, %if${i}, %merge${i} %if${i}:`,
  );
  const closes = levels.toReversed().map((i) => `OpBranch %merge${i} %merge${i}:`);
  const body = [...opens, "OpStore %word, 1", ...closes, "%result = OpLoad u32 %word"];
  const deep = spry.assemble(shader(body.join("\n")));
  const optimized = spry.optimize(deep);
  assert.ok(spry.validate(spry.disassemble(optimized, { readable: true })).valid);
  assert.equal(spry.verify(deep, optimized).verdict, "same");
});
