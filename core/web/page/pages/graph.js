// The running graph, and the latest output of the node that is chosen.
import {get, ofLine, poll} from "../api.js";
import {fill, h, hint, panel, refill, svg, table} from "../dom.js";
import {duration, unitOf, withUnit} from "../format.js";
import {kBox, layOut} from "../parts/graph_layout.js";
import {histogram, kMaxBins} from "../parts/histogram.js";
import {lineHead} from "../parts/line_head.js";
import {overlayChoice} from "../parts/overlays.js";
import {badge, reading} from "../parts/readings.js";
import {chartWidth} from "../parts/scales.js";
import {isFrame, portsOf, Video} from "../parts/video.js";

const kAveragedAnswers = 5;

function drawGraph(nodes, choose, texts) {
  const {boxes, forward, feedback, width, height} = layOut(nodes);
  const box = ({name, type}) => {
    const {x, y} = boxes.get(name);
    const [figures, errors] = [svg("text", {x: 10, y: 53}), svg("text", {class: "errors end", x: kBox.width - 10, y: 20})];
    const onkeydown = (event) => event.key === "Enter" && choose(name);
    const group = svg("svg", {class: "node", "data-node": name, x: x - kBox.width / 2, y, ...kBox, tabindex: 0, role: "button", onclick: () => choose(name), onkeydown},
      svg("rect", {x: 1, y: 1, width: kBox.width - 2, height: kBox.height - 2, rx: 5}, svg("title", {}, `${name}: ${type}`)),
      svg("text", {class: "title", x: 10, y: 20}, name), svg("text", {class: "type", x: 10, y: 36}, type), figures, errors);
    texts.set(name, {group, figures, errors});
    return group;
  };
  const picture = svg("svg", {class: "chart graph", viewBox: `0 0 ${width} ${height}`},
    forward.map((d) => svg("path", {class: "edge", d})), feedback.map((d) => svg("path", {class: "edge feedback", d})), nodes.map(box));
  picture.style.maxWidth = `max(${width / 19}rem, min(${width / 12}rem, (100vh - 11.5rem) * ${width / height}))`;
  return picture;
}

function showOutput(element, signal, line, node) {
  const frame = portsOf([node], isFrame)[0]?.port;
  const video = (frame || node.outputs.some((output) => output.draws)) && new Video(signal, line, {frame});
  const overlays = video && overlayChoice(video, frame);
  const [facts, cells] = [h("p", {class: "output-facts"}), h("div")];
  if (video) overlays.offer([node], frame ? 0 : 2);
  fill(element, panel(`Latest output of ${node.name}`, overlays?.element, facts,
    node.first_error && h("p", {class: "fault"}, `First error: ${node.first_error}`), video?.element, cells));
  if (node.outputs.length === 0) return fill(facts, hint("A sink writes, and has no output to show."));
  poll(signal, 1, async () => {
    const output = await get(ofLine(line, "output"), {node: node.name, wait_s: 0});
    if (output.frame == null) return fill(facts, "Waiting for its next output.") && 0.3;
    const quality = output.age_s > 10 ? "stale" : output.quality;
    fill(facts, badge(output.quality, output.quality), ` Sample ${output.frame}, ${duration(output.age_s)} ago. `, output.reason);
    const rows = output.columns.map(({name, help, value}) => [h("code", {title: help}, name), reading(value, unitOf(name, help), quality)]);
    fill(cells, rows.length > 0 && table(["Column", "Value#"], rows),
      output.columns.filter((column) => column.kind === "vector" && column.value?.length <= kMaxBins).map((column) => histogram(column, chartWidth(cells))));
  }, (error) => fill(facts, error.message));
}

export function show(page) {
  const {root, signal, line} = page;
  const [drawing, output, totals] = [h("div"), h("div"), h("span", {class: "hint"})];
  const texts = new Map();
  let [answers, chosen, watching] = [[], null, new AbortController()];
  fill(output, panel("Latest output", null, hint("Choose a node to see what it gave last.")));
  fill(root, h("div", {class: "columns"}, panel("Graph", totals, drawing), output));
  signal.addEventListener("abort", () => watching.abort());

  const mark = () => texts.forEach(({group}, name) => group.classList.toggle("chosen", name === chosen));
  const choose = (name) => {
    chosen = name;
    watching.abort();
    watching = new AbortController();
    mark();
    showOutput(output, watching.signal, line, answers.at(-1).nodes.find((node) => node.name === name));
  };

  lineHead(page, (status) => {
    const {nodes} = status;
    if (!nodes?.length) return;
    if (status.samples < answers.at(-1)?.samples) answers = [];
    answers = [...answers.slice(-kAveragedAnswers), {...status, at_s: performance.now() / 1000}];
    refill(drawing, nodes.map(({name, type, inputs}) => [name, type, inputs]), () => drawGraph(nodes, choose, texts));
    const elapsed_s = answers.at(-1).at_s - answers[0].at_s;
    for (const node of nodes) {
      const {group, figures, errors} = texts.get(node.name);
      const before = answers[0].nodes.find(({name}) => name === node.name) ?? node;
      const calls = node.calls - before.calls;
      const each_s = calls > 0 ? (node.worked_s - before.worked_s) / calls : node.calls > 0 ? node.worked_s / node.calls : null;
      const rate = elapsed_s > 0 ? `${(calls / elapsed_s).toFixed(1)}/s` : "—";
      fill(figures, `${rate} · ${each_s == null ? "—" : (each_s * 1000).toFixed(2) + " ms"}`);
      fill(errors, `${node.errors} ${node.errors === 1 ? "error" : "errors"}`);
      group.classList.toggle("erred", node.errors > 0);
      group.classList.toggle("failing", node.errors > before.errors);
    }
    mark();
    fill(totals, `${status.samples} samples, ${status.dropped} dropped · latency ${withUnit(status.latency_p50_s && status.latency_p50_s * 1000, "ms")}`);
  });
}
