import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";

import { chromium, type Browser } from "playwright-core";

export const root = join(import.meta.dirname, "../../..");

export function source(path: string): string {
  return readFileSync(join(root, path), "utf8");
}

/** Outside the checkout. It lasts as long as the file's tests. */
export async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "spry-"));
  after(() => rm(folder, { recursive: true }));
  return folder;
}

/** The one that CHROMIUM names, or that is on the path. */
export function launchChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((bin) => join(bin, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("there is no Chromium; run tools/setup browser");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A compute shader that stores %result, which `body` computes from %x. */
export function shader(body: string): string {
  return `spil 1, spirv 1.3
OpCapability Shader
OpMemoryModel Logical, GLSL450
OpEntryPoint GLCompute, %main, "main"
OpExecutionMode %main, LocalSize, 1, 1, 1
%Data = OpTypeStruct Block u32 Offset(0)
%data = OpVariable ptr<StorageBuffer, %Data> DescriptorSet(0) Binding(0) StorageBuffer
define void %main() {
%entry:
  %word = OpAccessChain ptr<StorageBuffer, u32> %data, 0
  %x = OpLoad u32 %word
${body}
  OpStore %word, %result
  OpReturn
}
`;
}

/** It reads location 2. */
export const fragment = `spil 1, spirv 1.0
OpCapability Shader OpMemoryModel Logical, GLSL450
OpEntryPoint Fragment, %main, "main", %in OpExecutionMode %main, OriginUpperLeft
%in = OpVariable ptr<Input, f32> Location(2) Input
define void %main() { %entry: %x = OpLoad f32 %in OpReturn }`;

/** Of about 40 bytes for each step, half of which the optimizer removes. */
export function longShader(steps: number): string {
  const lines = Array.from(
    { length: steps },
    (_, i) =>
      `%${2 * i + 2} = OpIMul u32 %${2 * i + 1}, %x\n%${2 * i + 3} = OpIAdd u32 %${2 * i + 2}, 0`,
  );
  const last = `%result = OpCopyObject u32 %${2 * steps + 1}`;
  return shader(["%1 = OpCopyObject u32 %x", ...lines, last].join("\n"));
}
