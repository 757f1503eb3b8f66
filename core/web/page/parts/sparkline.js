// The last half hour of a tile's first number: from the history at first, and then from the tile's own values.
import {get, ofLine, serverNow} from "../api.js";
import {fill, h, svg} from "../dom.js";
import {duration, figure, titleOf, unitOf, withUnit} from "../format.js";
import {extent, linear, pathOf} from "./scales.js";

const kLengthS = 1800;
const kShortestS = 60;
const kPoints = 60;

export class Sparkline {
  #path = svg("path", {class: "mean"});
  #caption = h("figcaption");
  element = h("figure", {class: "sparkline"}, svg("svg", {viewBox: "0 0 100 100", preserveAspectRatio: "none"}, this.#path), this.#caption);
  #name;
  #points = [];
  #loaded = false;
  #updated_s;

  // True where it had to ask.
  async load(line) {
    if (this.#loaded || !this.#name) return false;
    const name = this.#name;
    const trend = await get(ofLine(line, "trend"), {columns: name, last_s: kLengthS, points: 400});
    const until_s = this.#points[0]?.from_s ?? Infinity;
    const past = trend.times_s.map((from_s, i) => ({from_s, to_s: from_s + trend.step_s, value: trend.columns[name].mean[i]}));
    if (name !== this.#name) return true;
    this.#points.unshift(...past.filter((point) => point.value != null && point.from_s < until_s));
    return (this.#loaded = true);
  }

  update(line) {
    const name = line.key_columns.find((key) => typeof line.values[key] === "number");
    if (name && !line.key_columns.includes(this.#name)) [this.#name, this.#points, this.#loaded] = [name, [], false];
    const now_s = serverNow();
    const value = line.values[this.#name];
    const since_s = now_s - (this.#updated_s ?? now_s);
    this.#updated_s = now_s;
    // A tab that was hidden has missed values.
    if (since_s > 10) [this.#points, this.#loaded] = [[], false];
    if (!line.stale && value != null && line.qualities[this.#name] !== "bad") this.#points.push({from_s: now_s - Math.min(since_s, 5), to_s: now_s, value});
    this.#points = this.#points.filter((point) => point.to_s > now_s - kLengthS);
    if (this.#points.length > 0) this.#draw(now_s, unitOf(this.#name, line.help[this.#name]));
  }

  #draw(now_s, unit) {
    const length_s = Math.min(Math.max(now_s - this.#points[0].from_s, kShortestS), kLengthS);
    const binOf = (time_s) => Math.min(Math.max(Math.floor(linear(now_s - length_s, now_s, 0, kPoints)(time_s)), 0), kPoints - 1);
    const bins = Array.from({length: kPoints}, () => []);
    for (const point of this.#points) for (let i = binOf(point.from_s); i <= binOf(point.to_s); i++) bins[i].push(point.value);
    const means = bins.map((bin) => (bin.length > 0 ? bin.reduce((a, b) => a + b) / bin.length : null));
    const [least, most] = extent(means);
    // A steady value must look steady.
    const half = Math.max((most - least) / 2, Math.abs(most) * 0.1, 1e-9);
    const y = linear((least + most) / 2 - half, (least + most) / 2 + half, 94, 6);
    this.#path.setAttribute("d", pathOf(means, linear(0, kPoints - 1, 0, 100), y));
    fill(this.#caption, h("span", {}, `${titleOf(this.#name)}, last ${duration(length_s)}`), h("span", {}, `${figure(least)} to ${withUnit(most, unit)}`));
  }
}
