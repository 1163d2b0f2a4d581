// Options as the command's flags. What a flag means is for the library.

type Scalar = string | number | bigint | boolean;
type Value = Scalar | ArrayLike<Scalar>;

/** For a flag such as --set: `{ kRadius: 8 }`, or `["kRadius=8"]`. */
export type Settings =
  Readonly<Record<string, Value>> | ReadonlyMap<string | number, Value> | readonly string[];

/** A tool's options by their keys, in the order of the library's table. */
export type Keys = Readonly<Record<string, { flag: string; isSwitch: boolean }>>;

/** "--target-env" gives "targetEnv". */
export function keyOf(flag: string): string {
  return flag.replace(/^-+/, "").replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

function spellNumber(value: number): string {
  if (Object.is(value, -0)) return "-0";
  if (!Number.isFinite(value)) return String(value).toLowerCase().replace("infinity", "inf");
  // Above 2^53, String pads the shortest digits with zeros, which make another integer.
  return String(Number.isInteger(value) && Math.abs(value) <= 2 ** 64 ? BigInt(value) : value);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function spell(value: unknown): string {
  if (isList(value)) return Array.from(value, spell).join();
  if (typeof value === "string" || typeof value === "bigint") return String(value);
  if (typeof value === "number" || typeof value === "boolean") return spellNumber(Number(value));
  throw new TypeError(
    `expected a number or a string, not ${value === null ? "null" : typeof value}`,
  );
}

/** One for each appearance of the flag. */
function valuesOf(value: unknown): string[] {
  if (!isList(value) && typeof value === "object" && value) {
    const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
    return entries.map(([key, each]) => `${spell(key)}=${spell(each)}`);
  }
  const repeats = Array.isArray(value) && value.every((each) => typeof each === "string");
  return repeats ? value : [spell(value)];
}

/** In the order of `keys`, so that the order of the options does not matter. */
export function flagsOf(options: Readonly<Record<string, unknown>>, keys: Keys): string[] {
  if (Object.keys(options).length === 0) return [];
  return Object.entries(keys).flatMap(([key, { flag, isSwitch }]) => {
    const value = options[key];
    if (value === undefined || value === null) return [];
    if (typeof value !== "boolean") return valuesOf(value).map((each) => `${flag}=${each}`);
    if (!isSwitch) throw new TypeError(`'${key}' takes a value, not ${String(value)}`);
    return value ? [flag] : [];
  });
}
