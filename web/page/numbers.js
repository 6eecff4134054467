/** Numbers of any size, written short enough to read. */

const MOST_EXACT_DIGITS = 13;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** @param {number} exponent */
function raised(exponent) {
  return String(exponent).replace(/\d/g, (digit) => SUPERSCRIPTS.charAt(Number(digit)));
}

/**
 * `1234567` becomes 1,234,567, and a longer number its first digits times a power of ten.
 *
 * @param {string} decimal
 */
export function short(decimal) {
  const sign = decimal.startsWith("-") ? "−" : "";
  const digits = decimal.slice(sign.length);
  if (digits.length <= MOST_EXACT_DIGITS) return sign + Number(digits).toLocaleString("en");
  const power = `10${raised(digits.length - 1)}`;
  if (/^10*$/.test(digits)) return sign + power;
  return `${sign}${digits.charAt(0)}.${digits.slice(1, 4)}×${power}`;
}

/**
 * Pixels to cells, as in 8:1 or 1:2²⁰.
 *
 * @param {number} zoom A cell is 2^this pixels wide.
 */
export function scale(zoom) {
  if (zoom >= 0) return `${Math.round(2 ** zoom)}:1`;
  return zoom >= -10 ? `1:${2 ** -zoom}` : `1:2${raised(-zoom)}`;
}

/** @param {import("./protocol.js").Area} area */
export function size({ width, height }) {
  return `${short(width)} × ${short(height)}`;
}
