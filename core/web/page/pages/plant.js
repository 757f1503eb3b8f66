// A tile for every line, under the active alarms.
import {poll} from "../api.js";
import {fill, h, refill} from "../dom.js";
import {alarmList, showAlarms} from "../parts/alarms.js";
import {badge, conditionOf, controlBadge, keyValues} from "../parts/readings.js";
import {Sparkline} from "../parts/sparkline.js";
import {Video} from "../parts/video.js";

const kManyLines = 12;

function makeTile(signal, name) {
  const video = new Video(signal, name, {size: "small"});
  const sparkline = new Sparkline();
  const [condition, reason, keys] = [h("span"), h("p", {class: "reason"}), h("div", {class: "keys"})];
  const element = h("a", {class: "tile", href: `#/line/${encodeURIComponent(name)}`}, h("div", {},
    h("header", {}, h("h2", {}, name), condition), h("div", {class: "view"}, video.element, reason), keys, sparkline.element));
  const update = (line) => {
    const {level, word, why} = conditionOf(line);
    const isNew = line.alarms.some((alarm) => !alarm.acknowledged_by);
    element.className = `tile ${isNew ? "bad" : level}`;
    video.interval_s = line.rate_hz > 0 ? 1 / line.rate_hz : 0;
    const control = !line.stale && line.values.control_state;
    refill(condition, [word, line.alarms.length, isNew, control], () =>
      [line.alarms.length > 0 && badge(isNew ? "bad" : "seen", "alarm"), control && controlBadge(control), badge(level, word)]);
    fill(reason, why);
    fill(keys, keyValues(line));
    sparkline.update(line);
  };
  return {element, update, loadTrend: () => sparkline.load(name)};
}

// Gives the function that takes each answer of /api/lines.
export function showPlant({root, signal, refresh}) {
  const [head, alarms, grid] = [h("div", {class: "line-head"}), alarmList(), h("div", {class: "tiles"})];
  const tiles = new Map();
  fill(root, head, alarms, grid);
  // One at a time, so that they stay out of the way of values and pictures.
  poll(signal, 0.5, async () => {
    for (const tile of tiles.values()) if (!signal.aborted) await tile.loadTrend().catch(() => {});
  });

  return ({lines}) => {
    const names = lines.map(({name}) => name);
    for (const name of names) if (!tiles.has(name)) tiles.set(name, makeTile(signal, name));
    for (const name of tiles.keys()) if (!names.includes(name)) tiles.delete(name);
    refill(grid, names, () => names.map((name) => tiles.get(name).element));
    grid.classList.toggle("many", lines.length > kManyLines);
    for (const line of lines) tiles.get(line.name).update(line);
    showAlarms(alarms, lines, refresh);
    const good = lines.filter((line) => conditionOf(line).level === "good").length;
    const quiet = lines.every((line) => line.alarms.length === 0);
    fill(head, h("h1", {}, "Plant"), h("span", {class: "why"}, `${good} of ${lines.length} ${lines.length === 1 ? "line" : "lines"} good`),
      h("span", {class: "facts"}, quiet && "No active alarms"));
  };
}
