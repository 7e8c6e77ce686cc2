export class TexelnetError extends Error {
  /**
   * @param {import("./types.js").ErrorCode} code
   * @param {string} message
   * @param {{cause?: unknown}} [options]
   */
  constructor(code, message, options) {
    super(message, options);
    this.name = "TexelnetError";
    this.code = code;
  }
}

/**
 * @param {unknown} condition
 * @param {string} message
 * @returns {asserts condition}
 */
export function check(condition, message) {
  if (!condition) throw new TexelnetError("invalid_argument", message);
}

/**
 * The position of `value` among `choices`, which is how the C API numbers them.
 * @param {string} what
 * @param {string} value
 * @param {string[]} choices
 */
export function choose(what, value, choices) {
  check(choices.includes(value), `${what} is "${value}", but must be one of: ${choices.join(", ")}`);
  return choices.indexOf(value);
}

/**
 * A copy without those that are undefined. It refuses a misspelt one, which would otherwise be ignored in silence.
 * @template {object} T
 * @param {string} what
 * @param {T} settings
 * @param {string[]} known
 * @returns {T}
 */
export function knownSettings(what, settings, known) {
  for (const key of Object.keys(settings)) choose(what, key, known);
  return /** @type {T} */ (Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)));
}

/**
 * @param {string} what
 * @param {unknown} values
 * @param {number} count
 * @returns {number[]}
 */
export function numbers(what, values, count) {
  const valid = Array.isArray(values) && values.length === count && values.every(Number.isFinite);
  check(valid, `${what} must be ${count} numbers`);
  return values;
}

/** @type {(value: unknown) => boolean} */
export const isObject = (value) => typeof value === "object" && value !== null;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * By name, since an object from another frame has that frame's classes.
 * @param {any} value
 * @returns {string}
 */
export const classOf = (value) => value?.[Symbol.toStringTag] ?? "";
