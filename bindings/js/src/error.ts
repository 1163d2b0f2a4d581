/** In the order of spry::ErrorCode. */
export const errorCodes = [
  "invalid",
  "malformed",
  "syntax",
  "unknown",
  "unsupported",
  "argument",
  "limit",
  "stopped",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

/** One mistake in a text, or one rule that a module breaks. */
export interface Problem {
  /** What is wrong and why, without the place. */
  message: string;
  code: ErrorCode;
  /** From the start of the module. */
  wordOffset?: number;
  /** From 1, if the input was a text. */
  line?: number;
  /** From 1, in Unicode characters, if the text cannot be assembled. */
  column?: number;
  /** As assembly. This and the rest come from the validator, and may be empty or zero. */
  instruction?: string;
  vuid?: string;
  sourceFile?: string;
  sourceLine?: number;
  sourceText?: string;
  /** The specifications forbid it, but spirv-val accepts it. */
  strict?: boolean;
}

/** Why a call failed. The place is that of the first problem. */
export class SpryError extends Error {
  override name = "SpryError";
  code: ErrorCode;
  wordOffset?: number;
  line?: number;
  column?: number;
  /** Which module, where the call had several: "before", "after", or its name in `link`. */
  input?: string;

  constructor(
    { message, code, ...place }: Problem & { input?: string },
    /** All that the assembler or the validator found; otherwise empty. */
    public problems: Problem[] = [],
  ) {
    super(message);
    this.code = code;
    Object.assign(this, place);
  }
}
