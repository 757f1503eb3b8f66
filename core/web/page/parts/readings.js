// Values and a line's condition. What is not good says so by a sign or a word as well as by its colour.
import {h} from "../dom.js";
import {duration, figure, titleOf, unitOf} from "../format.js";

const kSigns = {uncertain: "?", bad: "✕"};

// `quality` is good, uncertain, bad or stale.
export function reading(value, unit, quality) {
  const isText = typeof value === "string";
  const words = isText ? value : Array.isArray(value) ? `${value.length} values` : figure(value);
  return h("span", {class: `reading ${value == null ? "unknown" : quality}${isText ? " text" : ""}`, title: isText ? value : quality},
    value != null && kSigns[quality] && h("i", {}, kSigns[quality]),
    h("b", {}, words),
    typeof value === "number" && unit && h("small", {}, unit));
}

export const qualityOf = (line, name) => (line.stale ? "stale" : line.qualities[name] ?? "good");

export const keyValues = (line) => line.key_columns.map((name) =>
  h("div", {class: "key", title: line.help[name]}, h("span", {}, titleOf(name)),
    reading(line.values[name], unitOf(name, line.help[name]), qualityOf(line, name))));

// The level is good, idle, uncertain or bad.
export function conditionOf(line) {
  if (line.state === "starting" || line.state === "ended") return {level: "idle", word: line.state, why: ""};
  if (line.state !== "running") return {level: "bad", word: line.state, why: line.failure ?? ""};
  if (line.age_s == null) return {level: "idle", word: "waiting", why: "no values yet"};
  if (line.stale) return {level: "bad", word: "stale", why: `no new values for ${duration(line.age_s)}`};
  return {level: line.quality, word: line.quality, why: line.reason ?? ""};
}

export const badge = (level, word) => h("span", {class: `badge ${level}`}, word);

export const controlBadge = (state) => badge({advising: "idle", armed: "armed"}[state] ?? "uncertain", state);
