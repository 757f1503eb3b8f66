// A vector column as bars. Where its help ends in "from A to B UNIT", those are the ends of the axis, and
// "octave" or "logarithmic" in it makes the bins grow by one factor.
import {svg} from "../dom.js";
import {figure} from "../format.js";
import {linear, roundAxis} from "./scales.js";

export const kMaxBins = 256;
const [kHeight, kLeft, kTop, kBottom] = [170, 44, 10, 22];

function axisOf({help, value}) {
  const [, from, to, unit] = help.match(/from (-?[\d.]+) to (-?[\d.]+) ?(\S*)$/) ?? [null, 0, value.length, ""];
  const isGeometric = /octave|logarithmic/.test(help) && from > 0;
  return {unit, edge: (i) => (isGeometric ? from * (to / from) ** (i / value.length) : linear(0, value.length, +from, +to)(i))};
}

// `mm_per_px` is given for a calibrated line.
export function histogram(column, width, mm_per_px) {
  const {unit, edge} = axisOf(column);
  const [factor, shownUnit] = unit === "px" && mm_per_px ? [mm_per_px, "mm"] : [1, unit];
  const areShares = /^shares/.test(column.help);
  const values = column.value.map((value) => (value ?? 0) * (areShares ? 100 : 1));
  const axis = roundAxis([0, ...values, areShares ? 25 : 0], 3);
  const x = linear(0, values.length, kLeft, width - 34);
  const y = linear(axis.least, axis.most, kHeight - kBottom, kTop);
  const every = 2 * Math.ceil(values.length / Math.max(Math.floor(width / 55), 2) / 2);
  const edges = Array.from({length: Math.floor(values.length / every) + 1}, (_, i) => i * every);
  const edgeWords = (i) => figure(Number((edge(i) * factor).toPrecision(4)));
  return svg("svg", {class: "chart histogram", viewBox: `0 0 ${width} ${kHeight}`, role: "img", "aria-label": column.help},
    axis.ticks.map((tick) => [
      svg("line", {class: "grid", x1: kLeft, x2: x(values.length), y1: y(tick), y2: y(tick)}),
      svg("text", {class: "end", x: kLeft - 6, y: y(tick) + 4}, axis.words(tick), areShares && " %")]),
    values.map((value, i) => svg("rect", {class: "bar", x: x(i), width: (x(1) - x(0)) * 0.88, y: Math.min(y(value), y(0)), height: Math.abs(y(0) - y(value))})),
    edges.map((i) => svg("text", {class: "middle", x: x(i), y: kHeight - 5}, edgeWords(i), i === edges.at(-1) && ` ${shownUnit}`)));
}
