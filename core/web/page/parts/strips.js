// Draws trends as strips over one time axis.
import {svg} from "../dom.js";
import {moment, withUnit} from "../format.js";
import {linear, pathOf, roundAxis, runsOf, timeTicks} from "./scales.js";

export const kLeft = 58;
export const kRight = 52;
const [kTitle, kPlot, kBand, kGap, kAxis] = [24, 104, 24, 12, 20];
const kShades = 5;

// From [{from_s, to_s, words}].
function band(stretches, x, top) {
  const names = [...new Set(stretches.map(({words}) => words))].sort();
  return stretches.map(({from_s, to_s, words}) => svg("svg", {x: x(from_s), y: top, width: Math.max(x(to_s) - x(from_s), 1), height: kBand},
    svg("rect", {class: `shade-${names.indexOf(words) % kShades}`, width: "100%", height: kBand}, svg("title", {}, words)),
    x(to_s) - x(from_s) > 30 && svg("text", {class: "state", x: 6, y: 16}, words)));
}

function assayMarks(assays, x, y) {
  return assays.map(({name, value, from_s, to_s}) => svg("g", {class: "assay"},
    svg("title", {}, `${name} ${withUnit(value, "")}, ${moment(to_s)}`),
    svg("line", {x1: x(from_s), x2: x(to_s), y1: y(value), y2: y(value)}),
    svg("path", {d: `M${x(to_s)},${y(value) - 5}l5,5l-5,5l-5,-5z`})));
}

function plot(strip, {times_s, step_s}, x, top, width) {
  const {mean, least, most} = strip.series;
  const values = (assays) => assays.map(({value}) => value);
  const axis = roundAxis([...least, ...most, ...mean, ...(strip.beside?.mean ?? []), ...values(strip.assays)], 3);
  const y = linear(axis.least, axis.most, top + kPlot, top);
  const at = (i) => x(times_s[i] + step_s / 2);
  const spread = runsOf(least, () => true).map(({start, end}) => {
    const steps = Array.from({length: end - start}, (_, i) => start + i);
    const edge = (side) => (i) => `${at(i).toFixed(1)},${y(side[i]).toFixed(1)}`;
    return `M${[...steps.map(edge(most)), ...steps.reverse().map(edge(least))].join("L")}z`;
  });
  const other = strip.otherAssays.length > 0 && roundAxis(values(strip.otherAssays), 3);
  const otherY = other && linear(other.least, other.most, top + kPlot, top);
  return [
    axis.ticks.map((tick) => [
      svg("line", {class: "grid", x1: kLeft, x2: width - kRight, y1: y(tick), y2: y(tick)}),
      svg("text", {class: "end", x: kLeft - 8, y: y(tick) + 4}, axis.words(tick))]),
    svg("path", {class: "spread", d: spread.join("")}),
    svg("path", {class: "mean", d: pathOf(mean, at, y)}),
    strip.beside && svg("path", {class: "beside", d: pathOf(strip.beside.mean, at, y)}),
    assayMarks(strip.assays, x, y),
    other && other.ticks.map((tick) => svg("text", {class: "of-assay", x: width - kRight + 10, y: otherY(tick) + 4}, other.words(tick))),
    other && assayMarks(strip.otherAssays, x, otherY),
  ];
}

// A strip has a title, and either `stretches`, or a `series` with `assays` on its own axis, `otherAssays` on a
// second one, and perhaps a series `beside` it. Each gets a text element, `readout`, for the value under the pointer.
export function drawStrips(strips, trend, {from_s, to_s}, width) {
  const unclamped = linear(from_s, to_s, kLeft, width - kRight);
  const x = (time_s) => Math.min(Math.max(unclamped(time_s), kLeft), width - kRight);
  const ticks = timeTicks(from_s, to_s, Math.max(width / 130, 2));
  let bottom = 0;
  const drawn = strips.map((strip) => {
    const top = bottom + kTitle;
    const height = strip.stretches ? kBand : kPlot;
    const assayName = (strip.otherAssays?.[0] ?? strip.assays?.[0])?.name;
    bottom = top + height + kGap;
    strip.readout = svg("tspan", {class: "readout", dx: 14});
    return svg("g", {},
      svg("text", {class: "title", x: kLeft, y: top - 8}, strip.title, svg("tspan", {class: "unit", dx: 6}, strip.legend ?? strip.unit), strip.readout),
      assayName && svg("text", {class: "of-assay end", x: width - kRight, y: top - 8}, `◆ assay: ${assayName}`),
      svg("rect", {class: "ground", x: kLeft, y: top, width: width - kLeft - kRight, height}),
      ticks.map(({time_s}) => svg("line", {class: "grid", x1: x(time_s), x2: x(time_s), y1: top, y2: top + height})),
      strip.stretches ? band(strip.stretches, x, top) : plot(strip, trend, x, top, width));
  });
  const doubts = runsOf(trend.quality, (quality) => (quality === "good" ? null : quality)).map(({key, start, end}) => {
    const [left, right] = [x(trend.times_s[start]), x(trend.times_s[end - 1] + trend.step_s)];
    return svg("rect", {class: key, x: left, y: bottom - kGap + 2, width: Math.max(right - left, 1), height: 5}, svg("title", {}, key));
  });
  return svg("svg", {class: "chart strips", viewBox: `0 0 ${width} ${bottom + kAxis}`}, drawn, doubts,
    ticks.map(({time_s, words}) => svg("text", {class: "middle", x: x(time_s), y: bottom + 11}, words)));
}
