// Axes for charts.
import {clock, day} from "../format.js";

export const linear = (from, to, start, end) => (value) => start + ((value - from) / (to - from)) * (end - start);

// In a chart's own units, which grow with the text on a large screen.
export const chartWidth = (element) => Math.round(element.clientWidth / Math.max(parseFloat(getComputedStyle(document.body).fontSize) / 15, 1));

export function extent(values) {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) if (value != null) [least, most] = [Math.min(least, value), Math.max(most, value)];
  return least <= most ? [least, most] : [0, 1];
}

// Round ticks that enclose the values.
export function roundAxis(values, count) {
  let [least, most] = extent(values);
  if (most - least < 1e-9 * Math.abs(most) + 1e-12) [least, most] = [least - (Math.abs(least) || 1) / 10, most + (Math.abs(most) || 1) / 10];
  const power = 10 ** Math.floor(Math.log10((most - least) / count));
  const step = power * [1, 2, 5, 10].find((factor) => (most - least) / (power * factor) <= count + 1e-9);
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  const ticks = Array.from({length: last - first + 1}, (_, i) => (first + i) * step);
  const decimals = Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 12);
  return {least: ticks[0], most: ticks.at(-1), ticks, words: (tick) => tick.toFixed(decimals).replace("-", "−")};
}

const kDayS = 86400;
const kTimeStepsS = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10800, 21600, 43200, kDayS, 2 * kDayS, 7 * kDayS, 14 * kDayS, 28 * kDayS];

// At round times of the local clock, also where it changes for the summer.
export function timeTicks(from_s, to_s, count) {
  const step_s = kTimeStepsS.find((step) => (to_s - from_s) / step <= count) ?? Math.ceil((to_s - from_s) / count / kDayS) * kDayS;
  const offset = (time_s) => new Date(time_s * 1000).getTimezoneOffset() * 60;
  const ticks = [];
  for (let local = Math.ceil((from_s - offset(from_s)) / step_s) * step_s; local + offset(local) <= to_s; local += step_s) {
    const time_s = local + offset(local + offset(local));
    ticks.push({time_s, words: local % kDayS === 0 ? day(time_s) : clock(time_s, step_s < 60)});
  }
  return ticks;
}

// Runs of neighbours with one key, without those whose key is null.
export function runsOf(values, keyOf = (value) => value) {
  const runs = [];
  values.forEach((value, i) => {
    const key = value == null ? null : keyOf(value);
    if (key == null) return;
    if (runs.at(-1)?.key === key && runs.at(-1).end === i) runs.at(-1).end++;
    else runs.push({key, start: i, end: i + 1});
  });
  return runs;
}

// A slow camera or a window gives a value only every few steps. Such gaps are filled, but not one that is
// unusually long for the series, or that holds bad samples.
export function bridged(values, {step_s, quality}) {
  const [kAlwaysS, kNeverS] = [4, 900];
  const known = values.flatMap((value, i) => (value == null ? [] : [i]));
  const gaps = known.slice(1).map((end, i) => end - known[i]).sort((a, b) => a - b);
  const longest = Math.min(Math.max(2.5 * gaps[gaps.length >> 1] - 1, kAlwaysS / step_s), kNeverS / step_s);
  const filled = [...values];
  known.slice(1).forEach((end, k) => {
    const start = known[k];
    if (end - start > longest || quality.slice(start + 1, end).includes("bad")) return;
    for (let i = start + 1; i < end; i++)
      filled[i] = typeof values[start] === "number" ? linear(start, end, values[start], values[end])(i) : values[start];
  });
  return filled;
}

// A path through the values, broken wherever one is missing. A lone value is a dot.
export const pathOf = (values, x, y) => runsOf(values, () => true).map(({start, end}) =>
  "M" + values.slice(start, end).map((value, i) => `${x(start + i).toFixed(1)},${y(value).toFixed(1)}`).join("L") + "h0").join("");
