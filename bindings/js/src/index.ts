// spry for Node and browsers. See docs/javascript.md.
import { Engine, type Fields, type Inputs, type Module } from "./engine.js";
import { errorCodes, SpryError, type Problem } from "./error.js";
import { flagsOf, keyOf, type Keys, type Settings } from "./flags.js";
import type { Reflection } from "./reflection.js";
import { keys, passes, type PassFlag } from "./tables.generated.js";
import type * as tables from "./tables.generated.js";

export { SpryError, type ErrorCode, type Problem } from "./error.js";
export type * from "./reflection.js";
export { passes };
export type { Module, PassFlag, Settings };

interface Warned {
  /** Is told what the validator tolerated, or a pass left undone. The default is console.warn. */
  onWarning?: (warning: string) => void;
}

export interface OptimizeOptions extends tables.Optimize, Warned {
  /** What runs, in order, by spry's flags or spirv-opt's. The default is -O, and [] runs none. */
  passes?: readonly (PassFlag | (string & {}))[];
  /** Is given what --analyze-live-input finds, such as "0,2,PointSize". */
  onLiveInputs?: (live: string) => void;
}

export interface SpecializeOptions extends tables.Specialize, Warned {
  /** The constants' values, by SpecId or by name. */
  set?: Settings;
  /** Contents of the push constants or of uniform buffers, such as `{ "push+8": [1, 0.5] }`. */
  known?: Settings;
}

export interface AssembleOptions extends tables.Assemble {
  /** For messages. */
  fileName?: string;
}

export type ValidateOptions = tables.Validate;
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

/** How many of a module's blocks the runs reached. */
export interface Coverage {
  covered: number;
  blocks: number;
}

export interface Verification {
  verdict: "same" | "different" | "undecided";
  /** The first difference, or why there is no verdict. */
  reason: string;
  /** Whole lines that give the verdict, and what it rests on. */
  report: string;
  /** The flags with which `spry run` shows the difference, if a run does. */
  runFlags?: string;
  /** A licensed rewrite of float arithmetic could explain the difference. */
  licensed: boolean;
  /** How many runs were compared, and how many values and events in them. */
  runs: number;
  values: number;
  before: Coverage;
  after: Coverage;
  /** Of the blocks of `before` that have some. */
  sideEffects: Coverage;
}

/** Each function throws a SpryError if it fails, or a TypeError if it is called wrongly. */
export interface Spry {
  /** Validates a module and optimizes it. */
  optimize: (module: Module, options?: OptimizeOptions) => Uint8Array<ArrayBuffer>;
  /** Validates a module and makes a variant of it for given specialization constants. */
  specialize: (module: Module, options?: SpecializeOptions) => Uint8Array<ArrayBuffer>;
  /** Lists the rules that a module breaks. An invalid or damaged one is a result, and no failure. */
  validate: (module: Module, options?: ValidateOptions) => Validation;
  /** Reads standard assembly or the readable IL. As bytes, it may be UTF-8 or UTF-16. */
  assemble: (text: Module, options?: AssembleOptions) => Uint8Array<ArrayBuffer>;
  /** Prints a module, which need not be valid. */
  disassemble: (module: Module, options?: DisassembleOptions) => string;
  /** Validates a module and tells what a host must provide for it. */
  reflect: (module: Module, options?: ReflectOptions) => Reflection;
  /** Links modules into one, matching imports to exports. Keys name them for messages. */
  link: (
    modules: readonly Module[] | Readonly<Record<string, Module>>,
    options?: LinkOptions,
  ) => Uint8Array<ArrayBuffer>;
  /** Shows what changed between two modules, whatever their ids. */
  diff: (before: Module, after: Module, options?: DiffOptions) => Difference;
  /** Validates two modules, runs them on the same inputs, and compares all that they do. */
  verify: (before: Module, after: Module, options?: VerifyOptions) => Verification;
}

function problemOf(fields: Fields): Problem {
  return { ...fields, code: errorCodes[fields.code as number] } as Problem;
}

type Bytes = Uint8Array<ArrayBuffer>;

const specializeKeys: Keys = {
  ...keys.Specialize,
  set: { flag: "--set", isSwitch: false },
  known: { flag: "--known", isSwitch: false },
};

function named(modules: readonly Module[] | Readonly<Record<string, Module>>): Inputs {
  if (Array.isArray(modules)) return modules.map((each: Module, at) => [`module ${at + 1}`, each]);
  if (Object.prototype.toString.call(modules) === "[object Object]") return Object.entries(modules);
  throw new TypeError("'modules' must be an array of modules, or an object with their names");
}

function lacksCallback(): never {
  throw new TypeError("--analyze-live-input needs 'onLiveInputs', to tell what it finds");
}

function bind(engine: Engine): Spry {
  function flags(options: object, known: Keys): string[] {
    const unknown = Object.keys(options).find((key) => !Object.hasOwn(known, key));
    if (unknown === undefined) return flagsOf({ ...options }, known);
    const pass = known === keys.Optimize && passes.find(({ flag }) => keyOf(flag) === unknown);
    if (pass) throw new TypeError(`'${unknown}' is a pass, so put '${pass.flag}' in 'passes'`);
    throw new TypeError(
      call("unknownOption", [unknown, ...Object.keys(known)], []).value as string,
    );
  }

  function call(name: string, words: string[], inputs: Inputs, onWarning = console.warn) {
    const answer = engine.call(name, words, inputs);
    const problems = answer.problem?.map(problemOf) ?? [];
    for (const { text } of answer.warning ?? []) onWarning(text);
    if (answer.failure?.[0]) throw new SpryError(problemOf(answer.failure[0]), problems);
    const result: unknown = answer.result?.[0];
    return { answer, result, value: answer.result?.[0]?.value, problems };
  }

  return {
    optimize(module, { passes: chosen, onWarning, onLiveInputs = lacksCallback, ...options } = {}) {
      const listed: unknown = chosen ?? [];
      if (!Array.isArray(listed) || !listed.every((each) => typeof each === "string")) {
        throw new TypeError(`'passes' must be an array of flags, such as ["-Os"]`);
      }
      const words = [...flags(options, keys.Optimize), ...listed];
      const name = chosen ? "runPasses" : "optimize";
      const { answer, value } = call(name, words, [["", module]], onWarning);
      for (const { text } of answer.liveInputs ?? []) onLiveInputs(text as string);
      return value as Bytes;
    },
    specialize(module, { onWarning, ...options } = {}) {
      const words = flags(options, specializeKeys);
      return call("specialize", words, [["", module]], onWarning).value as Bytes;
    },
    validate(module, options = {}) {
      const words = flags(options, keys.Validate);
      const warnings: string[] = [];
      const note = (warning: string) => warnings.push(warning);
      const { value, problems: errors } = call("validate", words, [["", module]], note);
      return { valid: errors.length === 0, errors, truncated: value as boolean, warnings };
    },
    assemble(text, { fileName = "<text>", ...options } = {}) {
      return call("assemble", flags(options, keys.Assemble), [[fileName, text]]).value as Bytes;
    },
    disassemble(module, options = {}) {
      return call("disassemble", flags(options, keys.Disassemble), [["", module]]).value as string;
    },
    reflect(module, { onWarning, ...options } = {}) {
      const { value } = call("reflect", flags(options, keys.Reflect), [["", module]], onWarning);
      return JSON.parse(value as string) as Reflection;
    },
    link(modules, options = {}) {
      return call("link", flags(options, keys.Link), named(modules)).value as Bytes;
    },
    diff(before, after, options = {}) {
      return call("diff", flags(options, keys.Diff), named({ before, after })).result as Difference;
    },
    verify(before, after, { onWarning, ...options } = {}) {
      const words = flags(options, keys.Verify);
      const { answer, result } = call("verify", words, named({ before, after }), onWarning);
      const [first, second, sideEffects] = answer.coverage ?? [];
      const coverage: object = { before: first, after: second, sideEffects };
      return { ...(result as Verification), ...coverage };
    },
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
