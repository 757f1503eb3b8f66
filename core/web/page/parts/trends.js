// A line's trends over a period that the user chooses, with its assays and marked stretches.
import {get, ofLine, poll, serverNow} from "../api.js";
import {fill, h, hint, refill, svg} from "../dom.js";
import {moment, titleOf, unitOf, withUnit} from "../format.js";
import {bridged, chartWidth, linear, runsOf} from "./scales.js";
import {drawStrips, kLeft, kRight} from "./strips.js";

const kRanges = [["5 min", 300], ["1 h", 3600], ["8 h", 28800], ["1 day", 86400], ["1 week", 604800], ["1 month", 2678400], ["3 months", 7948800]];
const kShortestS = 10;
let rememberedLength_s = 300;

export class Trends {
  element = h("div", {class: "trends"});
  tools = h("div", {class: "choices"});
  // Called with the period that was dragged over.
  onDrag = (period) => this.#look(Math.max(period.to_s - period.from_s, kShortestS), period.to_s);
  marked = null;
  #columns = [];
  #length_s = rememberedLength_s;
  #to_s = null; // null follows the clock
  #dragging = false;
  #pointer_x = null;

  constructor(signal, line, {withLabels = false} = {}) {
    this.withLabels = withLabels;
    this.refresh = poll(signal, 5, () => this.#fetch(line), (error) => fill(this.element, h("p", {class: "fault"}, error.message)));
    addEventListener("resize", this.refresh, {signal});
    this.#showTools();
  }

  // Each has a name, help and kind, and may name a column to draw `beside` it, with a `legend` for both.
  setColumns(columns) {
    if (String(columns.map(({name}) => name)) === String(this.#columns.map(({name}) => name))) return;
    this.#columns = columns;
    this.refresh();
  }

  period() {
    const to_s = this.#to_s ?? serverNow();
    return {from_s: to_s - this.#length_s, to_s};
  }

  #look(length_s, to_s) {
    this.#length_s = length_s;
    this.#to_s = to_s != null && to_s < serverNow() - 1 ? to_s : null;
    this.#showTools();
    this.refresh();
  }

  #showTools() {
    const move = (by) => () => this.#look(this.#length_s, this.period().to_s + by * this.#length_s);
    refill(this.tools, [this.#length_s, this.#to_s == null], () => [
      kRanges.map(([words, length_s]) =>
        h("button", {"aria-pressed": String(length_s === this.#length_s), onclick: () => this.#look((rememberedLength_s = length_s), this.#to_s)}, words)),
      h("button", {"aria-label": "Earlier", onclick: move(-0.5)}, "‹"),
      h("button", {"aria-label": "Later", disabled: this.#to_s == null, onclick: move(0.5)}, "›"),
      h("button", {"aria-pressed": String(this.#to_s == null), onclick: () => this.#look(this.#length_s, null)}, "Now"),
    ]);
  }

  async #fetch(line) {
    const columns = this.#columns;
    if (columns.length === 0) return void fill(this.element, hint("No column is chosen."));
    const period = this.period();
    const width = Math.max(chartWidth(this.element), 320);
    const names = columns.flatMap(({name, beside}) => (beside ? [name, beside] : [name]));
    const [trend, marks] = await Promise.all([
      get(ofLine(line, "trend"), {...period, columns: names, points: Math.round(width / 2)}),
      get(ofLine(line, "marks"), period)]);
    if (!this.#dragging) this.#draw(this.#stripsOf(columns, trend, marks), trend, period, width);
    return Math.min(Math.max(trend.step_s, 3), 60);
  }

  #stripsOf(columns, trend, {assays, labels}) {
    for (const series of Object.values(trend.columns)) for (const key in series) series[key] = bridged(series[key], trend);
    const strips = columns.map((column) => {
      const series = trend.columns[column.name];
      const strip = {...column, title: column.title ?? titleOf(column.name), unit: unitOf(column.name, column.help), series};
      if (column.kind !== "text") return {...strip, beside: trend.columns[column.beside], assays: [], otherAssays: []};
      const stretchOf = ({key, start, end}) => ({words: key, from_s: trend.times_s[start], to_s: trend.times_s[end - 1] + trend.step_s});
      return {...strip, stretches: runsOf(series.mean).map(stretchOf)};
    });
    // An assay shares the axis of the column that estimates it. Others get a second axis, strip by strip.
    const plots = strips.filter((strip) => strip.assays);
    const assayNames = [...new Set(assays.map(({name}) => name))];
    for (const name of assayNames) {
      const estimates = (strip) => strip.name === "estimate" && (assayNames.length === 1 || strip.help.includes(name));
      const own = plots.find((strip) => strip.name === name) ?? plots.find(estimates);
      const free = plots.find((strip) => strip.assays.length + strip.otherAssays.length === 0 && strip.name !== "estimate");
      (own?.assays ?? free?.otherAssays)?.push(...assays.filter((assay) => assay.name === name));
    }
    const marked = {title: "Marked", stretches: labels.map((label) => ({...label, words: label.state}))};
    return this.withLabels || labels.length > 0 ? [marked, ...strips] : strips;
  }

  #draw(strips, trend, period, width) {
    const chart = drawStrips(strips, trend, period, width);
    const cursor = svg("line", {class: "cursor", y1: 20, y2: "100%", visibility: "hidden"});
    const selection = svg("rect", {class: "selection", y: 20, height: "100%"});
    chart.append(selection, cursor);
    const x = linear(period.from_s, period.to_s, kLeft, width - kRight);
    const timeAt = linear(kLeft, width - kRight, period.from_s, period.to_s);
    const clamp = (at) => Math.min(Math.max(at, kLeft), width - kRight);
    const xOf = (event) => clamp(new DOMPoint(event.clientX, 0).matrixTransform(chart.getScreenCTM().inverse()).x);
    const cover = (a, b) => {
      selection.setAttribute("x", Math.min(a, b));
      selection.setAttribute("width", Math.abs(b - a));
    };
    const point = (at) => {
      this.#pointer_x = at;
      for (const [name, value] of Object.entries({x1: at ?? 0, x2: at ?? 0, visibility: at == null ? "hidden" : "visible"})) cursor.setAttribute(name, value);
      const step = Math.floor((timeAt(at) - trend.times_s[0]) / trend.step_s);
      strips.forEach((strip, i) => {
        const value = strip.series?.mean[step];
        const words = [typeof value === "number" ? withUnit(value, strip.unit) : value, i === 0 && moment(timeAt(at))];
        fill(strip.readout, at == null ? "" : words.filter(Boolean).join(" · "));
      });
    };
    let start_x;
    chart.onpointerdown = (event) => {
      [this.#dragging, start_x] = [true, xOf(event)];
      chart.setPointerCapture(event.pointerId);
    };
    chart.onpointermove = (event) => {
      point(xOf(event));
      if (this.#dragging) cover(start_x, xOf(event));
    };
    chart.onpointerup = (event) => {
      const [left, right] = [start_x, xOf(event)].sort((a, b) => a - b);
      if (this.#dragging && right - left > 4) this.onDrag({from_s: timeAt(left), to_s: timeAt(right)});
    };
    chart.onlostpointercapture = () => (this.#dragging = false);
    chart.onpointerleave = () => point(null);
    if (this.marked) cover(clamp(x(this.marked.from_s)), clamp(x(this.marked.to_s)));
    point(this.#pointer_x);
    fill(this.element, chart);
  }
}
