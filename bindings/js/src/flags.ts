// Options as the command's flags. What a flag means, and whether it exists, is for the library.

type Scalar = string | number | bigint | boolean;

/** For a flag such as --set: `{ kRadius: 8 }`, or `["kRadius=8"]`. */
export type Settings = Readonly<Record<string, Scalar | readonly Scalar[]>> | readonly string[];

/** "--target-env" gives "targetEnv". */
export function keyOf(flag: string): string {
  return flag.replace(/^-+/, "").replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

function spell(value: unknown): string {
  if (Array.isArray(value)) return value.map(spell).join();
  return Object.is(value, -0) ? "-0" : String(value);
}

/** One for each appearance of the flag. */
function valuesOf(value: unknown): string[] {
  if (!Array.isArray(value) && typeof value === "object" && value) {
    const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
    return entries.map(([key, each]) => `${spell(key)}=${spell(each)}`);
  }
  const repeats = Array.isArray(value) && value.every((each) => typeof each === "string");
  return repeats ? value : [spell(value)];
}

/** `known` has the flag of each key. Another key is left to the library, to name the nearest. */
export function flagsOf(options: object, known: ReadonlyMap<string, string>): string[] {
  const flags = [];
  for (const [key, value] of Object.entries(options) as [string, unknown][]) {
    if (value === undefined || value === null || (value === false && known.has(key))) continue;
    const flag = known.get(key) ?? `--${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    if (value === true) flags.push(flag);
    else for (const each of valuesOf(value)) flags.push(`${flag}=${each}`);
  }
  return flags;
}
