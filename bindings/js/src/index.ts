// spry for Node and browsers. See docs/javascript.md.
import { Engine, type Fields, type Module } from "./engine.js";
import { errorCodes, SpryError, type Problem } from "./error.js";
import { flagsOf, type Settings } from "./flags.js";
import type { Reflection } from "./reflection.js";
import { flagOfKey, type PassFlag } from "./tables.generated.js";
import type * as tables from "./tables.generated.js";

export { SpryError, type ErrorCode, type Problem } from "./error.js";
export type * from "./reflection.js";
export { passes } from "./tables.generated.js";
export type { Module, PassFlag, Settings };

interface Warned {
  /** Is told what the validator tolerated in an input, or left unchecked. */
  onWarning?: (warning: string) => void;
}

export interface OptimizeOptions extends tables.Optimize, Warned {
  /** What runs, in order, by spry's flags or spirv-opt's. With none, -O does. */
  passes?: readonly (PassFlag | (string & {}))[];
}

export interface SpecializeOptions extends tables.Specialize, Warned {
  /** The constants' values, by SpecId or by name. */
  set?: Settings;
  /** Contents of the push constants or of uniform buffers, such as `{ "push+8": [1, 0.5] }`. */
  known?: Settings;
}

export type ValidateOptions = tables.Validate;
export type AssembleOptions = tables.Assemble;
export type DisassembleOptions = tables.Disassemble;
export type ReflectOptions = tables.Reflect & Warned;
export type LinkOptions = tables.Link;
export type DiffOptions = tables.Diff;
export type VerifyOptions = tables.Verify & Warned;

export interface Validation {
  valid: boolean;
  errors: Problem[];
  /** There were more than `maxErrors`. */
  truncated: boolean;
  warnings: string[];
}

export interface Difference {
  /** Each line begins with "-", "+", a space, or "@@". Empty if nothing changed. */
  text: string;
  removedLines: number;
  addedLines: number;
}

export interface Verification {
  verdict: "same" | "different" | "undecided";
  /** The first difference, or why there is no verdict. */
  reason: string;
  /** Whole lines that give the verdict, and what it rests on. */
  report: string;
  /** The flags with which `spry run` shows the difference, if a run does. */
  runFlags: string;
  /** How many runs were compared. */
  runs: number;
}

/** Each function throws a SpryError if it fails. */
export interface Spry {
  /** Validates a module and optimizes it. */
  optimize: (module: Module, options?: OptimizeOptions) => Uint8Array<ArrayBuffer>;
  /** Validates a module and makes a variant of it for given specialization constants. */
  specialize: (module: Module, options?: SpecializeOptions) => Uint8Array<ArrayBuffer>;
  /** Lists the rules that a module breaks. An invalid module is a result, and no failure. */
  validate: (module: Module, options?: ValidateOptions) => Validation;
  /** Reads standard assembly or the readable IL. */
  assemble: (text: string, options?: AssembleOptions) => Uint8Array<ArrayBuffer>;
  /** Prints a module, which need not be valid. */
  disassemble: (module: Module, options?: DisassembleOptions) => string;
  /** Validates a module and tells what a host must provide for it. */
  reflect: (module: Module, options?: ReflectOptions) => Reflection;
  /** Links modules into one, matching imports to exports. */
  link: (modules: readonly Module[], options?: LinkOptions) => Uint8Array<ArrayBuffer>;
  /** Shows what changed between two modules, whatever their ids. */
  diff: (before: Module, after: Module, options?: DiffOptions) => Difference;
  /** Validates two modules, runs them on the same inputs, and compares all that they do. */
  verify: (before: Module, after: Module, options?: VerifyOptions) => Verification;
}

function problemOf(fields: Fields): Problem {
  return { ...fields, code: errorCodes[fields.code as number] } as Problem;
}

function bind(engine: Engine): Spry {
  function call(name: string, modules: readonly Module[], options: object = {}) {
    const { onWarning, passes = [], ...rest } = options as OptimizeOptions;
    const answer = engine.call(name, flagsOf(rest, flagOfKey).concat(passes), modules);
    const problems = answer.problem?.map(problemOf) ?? [];
    const warnings = answer.warning?.map(({ text }) => text as string) ?? [];
    for (const warning of warnings) onWarning?.(warning);
    if (answer.failure?.[0]) throw new SpryError(problemOf(answer.failure[0]), problems);
    const result: unknown = answer.result?.[0];
    return { result, value: answer.result?.[0]?.value, problems, warnings };
  }
  type Bytes = Uint8Array<ArrayBuffer>;
  return {
    optimize: (module, options) => call("optimize", [module], options).value as Bytes,
    specialize: (module, options) => call("specialize", [module], options).value as Bytes,
    validate: (module, options) => {
      const { result, problems, warnings } = call("validate", [module], options);
      return { ...(result as Validation), errors: problems, warnings };
    },
    assemble: (text, options) => call("assemble", [text], options).value as Bytes,
    disassemble: (module, options) => call("disassemble", [module], options).value as string,
    reflect: (module, options) =>
      JSON.parse(call("reflect", [module], options).value as string) as Reflection,
    link: (modules, options) => call("link", modules, options).value as Bytes,
    diff: (before, after, options) => call("diff", [before, after], options).result as Difference,
    verify: (before, after, options) =>
      call("verify", [before, after], options).result as Verification,
  };
}

async function read(url: URL | string): Promise<BufferSource> {
  if (String(url).startsWith("file:") && typeof process === "object") {
    return process.getBuiltinModule("node:fs/promises").readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${String(url)}: ${response.status}`);
  return response.arrayBuffer();
}

/** Compiles spry.wasm, from beside this file unless its URL or its bytes are given. */
export async function load(
  wasm: URL | string | BufferSource = new URL("./spry.wasm", import.meta.url),
): Promise<Spry> {
  const bytes = wasm instanceof URL || typeof wasm === "string" ? await read(wasm) : wasm;
  return bind(new Engine(await WebAssembly.compile(bytes)));
}
