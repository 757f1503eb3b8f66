// One line: its video and overlays, values, advice, histograms and trends.
import {address, get, ofLine, poll, send} from "../api.js";
import {dialog, fill, h, labelled, panel, refill, select, table} from "../dom.js";
import {duration, figure, fromInput, moment, timeZone, titleOf, toInput, unitOf} from "../format.js";
import {histogram, kMaxBins} from "../parts/histogram.js";
import {lineHead} from "../parts/line_head.js";
import {overlayChoice} from "../parts/overlays.js";
import {keyValues, qualityOf, reading} from "../parts/readings.js";
import {chartWidth} from "../parts/scales.js";
import {Trends} from "../parts/trends.js";
import {isFrame, portsOf, Video} from "../parts/video.js";

const kMaxTrends = 8;
const kMaxInnerNodes = 8;

function adviceOf(status) {
  const {values} = status;
  const moves = Object.keys(values).filter((name) => name.endsWith("_advised")).map((name) => name.slice(0, -"_advised".length));
  const texts = Object.keys(values).filter((name) => /(^|[._])advice$/.test(name));
  return [
    texts.map((name) => h("p", {}, reading(values[name], "", qualityOf(status, name)))),
    moves.map((name) => h("p", {}, `${titleOf(name)}: `, reading(values[`${name}_advised`], unitOf(name), qualityOf(status, `${name}_advised`)),
      h("span", {class: "hint"}, ` now ${figure(values[`${name}_applied`])}`))),
  ].flat();
}

// From any length that the line gives in both units.
function scaleOf({values}) {
  const name = Object.keys(values).find((key) => key.endsWith("_px") && values[key] && values[key.replace(/px$/, "mm")]);
  return name && values[name.replace(/px$/, "mm")] / values[name];
}

function exportDialog(line, {from_s, to_s}) {
  const time = (name, time_s) => h("input", {name, type: "datetime-local", step: 1, required: true, value: toInput(time_s)});
  const intervals = [["", "every sample"], ["1", "means of 1 s"], ["60", "means of 1 min"], ["600", "means of 10 min"], ["3600", "means of 1 h"]];
  const length_s = to_s - from_s;
  return dialog(`Export ${line}`, [
    labelled("From", time("from", from_s)), labelled("To", time("to", to_s + 1)),
    labelled("Rows", select({name: "interval_s"}, intervals, length_s <= 900 ? "" : length_s <= 7 * 86400 ? "60" : "600")),
    labelled("Format", select({name: "format"}, [["xlsx", "Excel workbook"], ["csv", "CSV"], ["jsonl", "JSON lines"]])),
  ], "Download", async ({from, to, interval_s, format}) => {
    const query = {from_s: fromInput(from), to_s: fromInput(to), interval_s, format, time_zone: timeZone()};
    const href = URL.createObjectURL(await (await send(address(ofLine(line, "export"), query), {})).blob());
    h("a", {href, download: `${line} ${from.replaceAll(":", "")}.${format}`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

// Every column, with a box that puts it among the trends.
function valueList(trends) {
  const element = h("div", {class: "values scroll"});
  const cells = new Map();
  let chosen = null;
  const update = (status) => {
    const columns = status.columns.filter((column) => column.kind !== "vector" && !column.only_learned_from);
    if (columns.length === 0) return;
    chosen ??= new Set(status.key_columns.slice(0, 4));
    const apply = () => trends.setColumns([...chosen].map((name) => columns.find((column) => column.name === name)).filter(Boolean));
    const toggle = (name) => (event) => {
      if (!chosen.delete(name) && chosen.size < kMaxTrends) chosen.add(name);
      event.target.checked = chosen.has(name);
      apply();
    };
    refill(element, columns.map(({name}) => name), () => columns.map(({name, node, help}, i) => [
      node !== columns[i - 1]?.node && h("h3", {}, node),
      h("label", {title: help}, h("input", {type: "checkbox", name, checked: chosen.has(name), onchange: toggle(name)}),
        h("span", {}, titleOf(name)), cells.set(name, h("span")).get(name))]));
    for (const {name, help, value} of columns) fill(cells.get(name), reading(value, unitOf(name, help), qualityOf(status, name)));
    apply();
  };
  return {element, update};
}

// The histograms of nodes whose columns the line does not publish, such as those that only feed a model.
function innerHistograms({signal, line}) {
  const inner = {nodes: null, columns: []};
  poll(signal, 1, async () => {
    const outputs = await Promise.all((inner.nodes ?? []).map((node) => get(ofLine(line, "output"), {node, wait_s: 0})));
    const histogramsOf = ({columns, quality}) => columns.filter(({name}) => name.endsWith("histogram")).map((column) => ({...column, quality}));
    inner.columns = outputs.flatMap(histogramsOf);
    if (outputs.length > 0) inner.nodes = outputs.filter((output) => output.frame == null || histogramsOf(output).length > 0).map(({node}) => node);
  }, () => (inner.columns = []));
  return (status) => {
    const published = new Set(status.columns.filter((column) => !column.only_learned_from).map(({node}) => node));
    const records = portsOf(status.nodes.slice(1), (output) => output.type.startsWith("oreflow.record/"));
    inner.nodes ??= records.map(({node}) => node).filter((node) => !published.has(node)).slice(0, kMaxInnerNodes);
    return inner.columns;
  };
}

function pastAlarms({signal, line}) {
  const element = h("div", {class: "past-alarms"});
  poll(signal, 10, async () => {
    const {alarms} = await get(ofLine(line, "alarms"));
    refill(element, alarms, () => table(["Raised", "Alarm", "Lasted", "Acknowledged by"], [...alarms].reverse().map((alarm) =>
      [h("time", {}, moment(alarm.raised_s)), alarm.message, alarm.cleared_s ? duration(alarm.cleared_s - alarm.raised_s) : "active", alarm.acknowledged_by]),
    "There has been none."));
  });
  return panel("Alarms of the last 24 h", null, element);
}

export function show(page) {
  const {root, signal, line} = page;
  const video = new Video(signal, line);
  const overlays = overlayChoice(video);
  const trends = new Trends(signal, line);
  const values = valueList(trends);
  const inner = innerHistograms(page);
  const [keys, advice, vectors] = [h("div", {class: "keys"}), h("div", {class: "advice"}), h("div", {class: "stack"})];
  const pictured = panel("Live picture", overlays.element, video.element);
  const advised = panel("Advice", null, advice);
  const exporter = h("button", {id: "export", onclick: () => exportDialog(line, trends.period())}, "Export…");
  advised.hidden = true;
  fill(root, h("div", {class: "columns"},
    h("div", {class: "stack"}, pictured, h("div", {class: "all-values"}, panel("All values", null, values.element))),
    h("div", {class: "stack"}, h("div", {class: "now"}, h("div", {class: "stack"}, panel("Key values", null, keys), advised), vectors),
      panel("Trends", [trends.tools, exporter], trends.element), pastAlarms(page))));

  lineHead(page, (status) => {
    fill(keys, keyValues(status));
    advised.hidden = fill(advice, adviceOf(status)).childElementCount === 0;
    if (!status.columns || !status.nodes?.length) return;
    pictured.hidden = portsOf(status.nodes, isFrame).length === 0;
    video.interval_s = status.rate_hz > 0 ? 1 / status.rate_hz : 0;
    // What a source draws is a simulator's truth, which the Graph page shows.
    overlays.offer(status.nodes.slice(1));
    values.update(status);
    const width = Math.max(chartWidth(vectors) - 34, 300);
    const drawn = [...status.columns, ...inner(status)].filter((column) => column.kind === "vector" && !column.only_learned_from && column.value?.length <= kMaxBins)
      .filter((column, i, all) => all.findIndex(({name}) => name === column.name) === i);
    fill(vectors, drawn.map((column) => panel(titleOf(column.name), null,
      h("div", {class: status.stale ? "stale" : column.quality}, histogram(column, width, scaleOf(status))))));
  });
}
