// All that the page asks of spry. It runs in the worker.
import { SpryError } from "spry";
import type { Module, Problem, Reflection, Spry, Verification } from "spry";

export interface Job {
  /** The editor's text, or the module that the editor shows. */
  source: string | Uint8Array<ArrayBuffer>;
  /** Asks for a new text for the editor. */
  printInput: boolean;
  readable: boolean;
  diff: boolean;
  /** As `spry opt` takes them. */
  flags: string[];
  /** By SpecId. The others stay specializable. */
  constants: Record<string, string>;
  verify: boolean;
}

export interface Side {
  bytes: Uint8Array<ArrayBuffer>;
  instructions: number;
  reflection?: Reflection;
}

/** As much as was done before the first failure. */
export interface Report {
  input?: Side;
  inputText?: string;
  result?: Side & { text: string; milliseconds: number };
  /** What --analyze-live-input found. */
  liveInputs?: string;
  verification?: Verification;
  errors: Problem[];
  warnings: string[];
}

const headerBytes = 20;

function countInstructions(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const littleEndian = bytes[0] === 0x03;
  let count = 0;
  for (let at = headerBytes; at + 4 <= bytes.length; ++count) {
    at += 4 * Math.max(view.getUint32(at, littleEndian) >>> 16, 1);
  }
  return count;
}

function describe(spry: Spry, bytes: Uint8Array<ArrayBuffer>): Side {
  const side = { bytes, instructions: countInstructions(bytes) };
  try {
    return { ...side, reflection: spry.reflect(bytes, { skipValidation: true }) };
  } catch (error) {
    if (error instanceof SpryError) return side; // the validator will say it better
    throw error;
  }
}

/** Repeats quick work, since the first runs are mostly the browser's compiling. */
function bestTime<T>(work: () => T): [T, number] {
  const deadline = performance.now() + 50;
  for (let runs = 1, best = Infinity; ; ++runs) {
    const start = performance.now();
    const result = work();
    const end = performance.now();
    best = Math.min(best, end - start);
    if (runs === 5 || (runs > 1 && end > deadline)) return [result, best];
  }
}

function fill(report: Report, spry: Spry, job: Job): void {
  const { source, readable, flags: passes } = job;
  const print = (module: Module) =>
    spry.disassemble(module, { readable, handleUnknownOpcodes: true });
  const input =
    typeof source === "string" ? spry.assemble(source, { preserveNumericIds: true }) : source;
  if (job.printInput) report.inputText = print(input);
  report.input = describe(spry, input);

  // This run is for the validator, whose rules depend on the flags, and for what the passes say.
  // The later ones would only repeat that.
  const quiet = { onWarning: () => undefined };
  const again = { ...quiet, passes, onLiveInputs: () => undefined };
  try {
    spry.optimize(input, {
      passes,
      onWarning: (warning) => report.warnings.push(warning),
      onLiveInputs: (live) => (report.liveInputs = live),
    });
  } catch (error) {
    // From the editor's text, the same errors come with their lines.
    spry.optimize(report.inputText ?? (typeof source === "string" ? source : print(input)), again);
    throw error;
  }

  const ids = report.input.reflection?.specialization_constants.map(({ id }) => String(id));
  const set = Object.entries(job.constants)
    .filter(([id]) => ids?.includes(id))
    .map(([id, value]) => `${id}=${value}`);
  const [result, milliseconds] = bestTime(() => {
    const variant = set.length
      ? spry.specialize(input, {
          set,
          level: "prune",
          keepUnset: true,
          preserveBindings: true,
          preserveInterface: true,
          preserveSpecConstants: true,
          skipValidation: true,
        })
      : input;
    return spry.optimize(variant, { ...again, skipValidation: true });
  });
  const text = job.diff ? spry.diff(input, result, { readable }).text : print(result);
  report.result = { ...describe(spry, result), text, milliseconds };
  if (!job.verify) return;
  const defaultSpecialization = passes.includes("--freeze-spec-const");
  report.verification = spry.verify(input, result, { ...quiet, set, defaultSpecialization });
}

export function failure(error: unknown): Problem[] {
  if (!(error instanceof SpryError)) return [{ message: String(error), code: "unsupported" }];
  return error.problems.length ? error.problems : [{ message: error.message, code: error.code }];
}

export function run(spry: Spry, job: Job): Report {
  const report: Report = { errors: [], warnings: [] };
  try {
    fill(report, spry, job);
  } catch (error) {
    report.errors = failure(error);
  }
  return report;
}
