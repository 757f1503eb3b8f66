// Draws a line's site settings on its camera's whole picture.
import {get, ofLine, post} from "../api.js";
import {fill, h, hint, panel, svg} from "../dom.js";
import {kTools} from "../parts/drawing_tools.js";
import {lineHead} from "../parts/line_head.js";
import {Video} from "../parts/video.js";
import {asOperator} from "../session.js";

const kReachPx = 18; // on the screen

export async function show(page) {
  const {root, signal, line} = page;
  const video = new Video(signal, line);
  const sheet = svg("svg", {class: "sheet"});
  const [cards, savedIn] = [h("div"), h("p", {class: "hint"})];
  const applier = h("button", {class: "primary", id: "apply", onclick: asOperator(apply)}, "Check and apply");
  const undoer = h("button", {onclick: async () => load(await get(ofLine(line, "setup")))}, "Discard");
  const holder = h("button", {"aria-pressed": "false", onclick: () => holder.setAttribute("aria-pressed", (video.held = !video.held))}, "Hold the picture");
  let [items, active, size, dragged] = [[], null, null, null];

  const changes = () => items.filter((item) => JSON.stringify(item.tool.value()) !== item.saved);
  const screenPerPx = () => sheet.getScreenCTM()?.a || 1;

  function draw() {
    applier.disabled = undoer.disabled = changes().length === 0;
    for (const item of items) item.card.className = `setting${item === active ? " active" : ""}${changes().includes(item) ? " changed" : ""}`;
    if (!size) return;
    fill(sheet, items.map((item) => svg("g", {class: item === active ? "active" : ""}, item.tool.shapes(size))),
      active?.tool.points.map(([cx, cy]) => svg("circle", {class: "handle", cx, cy, r: 7 / screenPerPx()})));
  }

  function load({settings, file}) {
    const activeKey = active?.key;
    items = settings.map((setting) => {
      const item = {...setting, tool: kTools[setting.kind](setting.value, draw)};
      const activate = () => {
        if (!item.locked) active = item;
        draw();
      };
      item.saved = JSON.stringify(item.tool.value());
      item.card = h("div", {"data-kind": item.kind, tabindex: 0, onclick: activate, onfocusin: activate},
        h("h3", {}, item.title, h("code", {}, item.key)),
        item.locked ? hint(`Not here: ${item.locked}.`) : [hint(item.tool.guide), h("div", {class: "fields"}, item.tool.controls)]);
      return item;
    });
    active = items.find((item) => item.key === activeKey) ?? items.find((item) => !item.locked);
    fill(cards, items.length > 0 ? items.map(({card}) => card) : hint("This line's graph has nothing that is drawn on a picture."));
    fill(savedIn, "Changes are saved in ", h("code", {}, file), ". Only this line reloads; if it was armed, it goes back to advising.");
    draw();
  }

  async function apply() {
    load(await post(ofLine(line, "setup"), Object.fromEntries(changes().map((item) => [item.key, item.tool.value()]))));
    setTimeout(draw);
    return "Saved and applied.";
  }

  function pointOf(event) {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM().inverse());
    return [Math.round(Math.min(Math.max(x, 0), size.width - 1)), Math.round(Math.min(Math.max(y, 0), size.height - 1))];
  }

  sheet.onpointerdown = (event) => {
    if (!active || !size) return;
    const [x, y] = pointOf(event);
    dragged = active.tool.points.findLastIndex((point) => Math.hypot(point[0] - x, point[1] - y) * screenPerPx() < kReachPx);
    if (dragged < 0) dragged = active.tool.add([x, y]);
    sheet.setPointerCapture(event.pointerId);
    active.tool.moved?.();
    draw();
  };
  sheet.onpointermove = (event) => {
    if (dragged == null) return;
    active.tool.points[dragged] = pointOf(event);
    active.tool.moved?.();
    draw();
  };
  sheet.onlostpointercapture = () => (dragged = null);
  video.onPicture = ({width_px, height_px}) => {
    if (size?.width === width_px && size.height === height_px) return;
    size = {width: width_px, height: height_px};
    sheet.setAttribute("viewBox", `0 0 ${width_px} ${height_px}`);
    draw();
  };

  video.element.append(sheet);
  fill(root, h("div", {class: "columns"}, panel("The camera's whole picture", holder, video.element),
    panel("Settings", null, cards, h("div", {class: "fields"}, applier, undoer), savedIn)));
  lineHead(page);
  load(await get(ofLine(line, "setup")));
}
