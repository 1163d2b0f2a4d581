// Calls into the WebAssembly module, by the convention of wasm/host.hpp.
import { SpryError } from "./error.js";

/** A binary in either byte order, standard assembly, or the readable IL. */
export type Module = ArrayBufferLike | ArrayBufferView | string;

/** Modules with their names for messages. A call's only module needs none. */
export type Inputs = readonly (readonly [name: string, module: Module])[];

export type Fields = Record<string, unknown>;
/** A call's records, by their kind. */
export type Answer = Partial<Record<string, Fields[]>>;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  addFlag(size: number): number;
  addInput(size: number, isText: boolean): number;
  addName(size: number): number;
}

const maxBytes = 2 ** 31;
/** An instance's memory never shrinks, so a larger one is dropped after the call. */
const maxKeptBytes = 2 ** 28;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function outOfMemory(): never {
  throw new SpryError({ message: "out of memory", code: "limit" });
}

function bytesOf(module: Module): Uint8Array {
  if (typeof module === "string") return encoder.encode(module);
  if (ArrayBuffer.isView(module)) {
    return new Uint8Array(module.buffer, module.byteOffset, module.byteLength);
  }
  // Unlike instanceof, this holds for a buffer from another realm.
  if (Object.prototype.toString.call(module).endsWith("ArrayBuffer]"))
    return new Uint8Array(module);
  throw new TypeError("a module must be an ArrayBuffer, a view of one, or a string");
}

class Instance {
  readonly #exports: Exports;
  #answer: Answer = {};

  constructor(code: WebAssembly.Module) {
    let record: Fields = {};
    let key = "";
    const text = (at: number, size: number) => decoder.decode(this.#view(at, size));
    // Decoding costs a tenth of a small module's time, and a name's address never changes.
    const names = new Map<number, string>();
    const name = (at: number, size: number) => {
      const found = names.get(at) ?? text(at, size);
      names.set(at, found);
      return found;
    };
    const host = {
      record: (at: number, size: number) => {
        (this.#answer[name(at, size)] ??= []).push((record = {}));
      },
      key: (at: number, size: number) => (key = name(at, size)),
      boolean: (value: number) => (record[key] = value !== 0),
      number: (value: number) => (record[key] = value),
      text: (at: number, size: number) => (record[key] = text(at, size)),
      bytes: (at: number, size: number) => (record[key] = this.#view(at, size).slice()),
      outOfMemory,
    };
    // The C library asks for files and a clock, which only an abort or an unused option reaches.
    const system = new Proxy(
      {},
      {
        get: (_, call) => () => {
          throw new WebAssembly.RuntimeError(`spry aborted in ${String(call)}`);
        },
      },
    );
    this.#exports = new WebAssembly.Instance(code, {
      host,
      env: { emscripten_notify_memory_growth: () => undefined },
      wasi_snapshot_preview1: system,
    }).exports as unknown as Exports;
    this.#exports._initialize();
  }

  get bytes(): number {
    return this.#exports.memory.buffer.byteLength;
  }

  #view(at: number, size: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, at, size);
  }

  /** `add` makes room of a size, which may move the memory. */
  #fill(bytes: Uint8Array, add: (size: number) => number): void {
    if (bytes.length >= maxBytes / 2) outOfMemory();
    this.#view(add(bytes.length), bytes.length).set(bytes);
  }

  addFlag(flag: string): void {
    this.#fill(encoder.encode(flag), (size) => this.#exports.addFlag(size));
  }

  addInput(name: string, module: Module): void {
    this.#fill(bytesOf(module), (size) => this.#exports.addInput(size, typeof module === "string"));
    if (name) this.#fill(encoder.encode(name), (size) => this.#exports.addName(size));
  }

  call(name: string): Answer {
    const answer = (this.#answer = {});
    (Reflect.get(this.#exports, name) as () => void)();
    this.#answer = {};
    return answer;
  }
}

export class Engine {
  #idle: Instance | undefined;

  constructor(private readonly code: WebAssembly.Module) {}

  call(name: string, flags: readonly string[], inputs: Inputs): Answer {
    // It is put back only after a call that returned. One that threw, for lack of memory or of
    // stack, stopped half way.
    const instance = this.#idle ?? new Instance(this.code);
    this.#idle = undefined;
    for (const flag of flags) instance.addFlag(flag);
    for (const input of inputs) instance.addInput(...input);
    const answer = instance.call(name);
    if (instance.bytes <= maxKeptBytes) this.#idle = instance;
    return answer;
  }
}
