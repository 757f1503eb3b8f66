// Names, units, numbers and times, as people read them. A column's name ends in its unit.

const kAmounts = Object.entries({mm: "mm", cm: "cm", m: "m", px: "px", deg: "°", ml: "mL", l: "L", m3: "m³", g: "g", kg: "kg", t: "t", per: ""});
// The longest first, so that water_ml_s is not in seconds.
const kUnits = [
  ...kAmounts.flatMap(([suffix, unit]) => ["s", "min", "h", "t"].map((by) => [`${suffix}_${by}`, `${unit}/${by}`])),
  ...Object.entries({mm2: "mm²", px2: "px²", mm: "mm", cm: "cm", px: "px", deg: "°", hz: "Hz", percent: "%", pct: "%", ms: "ms", s: "s"}),
];
const suffixOf = (name) => kUnits.find(([suffix]) => name.endsWith("_" + suffix));

// Without one in the name, the help may say "per cent" or give a range such as "0 to 255".
export function unitOf(name, help = "") {
  const top = help.match(/(?<![-\d])0 to (\d+)\b/)?.[1];
  return suffixOf(name)?.[1] ?? (/per cent/.test(help) ? "%" : top ? `of ${top}` : /^(share|fraction) /.test(help) ? "of 1" : "");
}

export function titleOf(name) {
  const suffix = suffixOf(name);
  const words = (suffix ? name.slice(0, -suffix[0].length - 1) : name).replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

// Three significant digits, and every digit before the point.
export function figure(number) {
  if (number == null) return "—";
  const size = Math.abs(number);
  if (size >= 1e9 || (size < 1e-4 && size > 0)) return number.toExponential(1).replace("-", "−");
  const decimals = Number.isInteger(number) || size >= 100 ? 0 : 2 - Math.floor(Math.log10(size));
  return number.toFixed(Math.min(decimals, 4)).replace("-", "−");
}

export const withUnit = (number, unit) => (number == null || !unit ? figure(number) : `${figure(number)}${unit === "°" ? "" : " "}${unit}`);

export function duration(seconds) {
  const [size, unit] = [[172800, "days"], [7200, "h"], [120, "min"]].find(([least]) => seconds >= least) ?? [2, "s"];
  return `${Math.round((2 * seconds) / size)} ${unit}`;
}

const two = (number) => String(number).padStart(2, "0");

export function clock(time_s, withSeconds = true) {
  const time = new Date(time_s * 1000);
  return [time.getHours(), time.getMinutes(), ...(withSeconds ? [time.getSeconds()] : [])].map(two).join(":");
}

export function day(time_s) {
  const time = new Date(time_s * 1000);
  return `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())}`;
}

export const moment = (time_s) => `${day(time_s)} ${clock(time_s)}`;

// To and from <input type="datetime-local">.
export const toInput = (time_s) => `${day(time_s)}T${clock(time_s)}`;
export const fromInput = (text) => new Date(text).getTime() / 1000;

export const timeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
