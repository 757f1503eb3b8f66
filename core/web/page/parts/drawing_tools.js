// One tool for each kind of setting that is drawn on a picture. A tool has `points` that can be dragged, `add`
// for a press on the bare picture, `value` in the API's terms, `shapes` to draw, and `controls`.
import {h, labelled, svg} from "../dom.js";

const rounded = (number, digits) => Number(number.toPrecision(digits));
const apart = ([a, b]) => Math.hypot(b[0] - a[0], b[1] - a[1]);
const numberBox = (attributes, oninput) => h("input", {type: "number", step: "any", ...attributes, oninput});
const numberIn = (box) => (box.value === "" ? null : box.valueAsNumber);

// A press makes both ends and drags the second, and a press after a mere tap puts the second.
function addEnd(tool, point) {
  if (tool.points.length === 2 && apart(tool.points) < 2) tool.points[1] = point;
  else tool.points = [point, [...point]];
  return 1;
}

function polygonTool(value, changed) {
  const tool = {
    guide: "Tap the corners in order around the part to measure. Drag a corner to move it.",
    points: structuredClone(value ?? []),
    add(point) {
      if (this.points.length === 0) this.isNew = true;
      if (this.isNew) return this.points.push(point) - 1;
      // Into the edge of the saved region that it lengthens least.
      const detours = this.points.map((from, i) => {
        const to = this.points[(i + 1) % this.points.length];
        return apart([from, point]) + apart([point, to]) - apart([from, to]);
      });
      const position = detours.indexOf(Math.min(...detours)) + 1;
      this.points.splice(position, 0, point);
      return position;
    },
    value: () => tool.points,
    shapes: ({width, height}) => tool.points.length > 0 && [
      tool.points.length > 2 && svg("path", {class: "outside", d: `M0,0H${width}V${height}H0zM${tool.points.join("L")}z`}),
      svg("polygon", {class: "drawn", points: tool.points.join(" ")})],
  };
  const clear = () => {
    tool.points = [];
    changed();
  };
  tool.controls = h("button", {type: "button", onclick: clear}, "Clear: use the whole picture");
  return tool;
}

function scaleTool(value, changed) {
  const scale = numberBox({name: "mm_per_px", min: 0, value}, () => {
    [tool.points, length.value] = [[], ""];
    changed();
  });
  const length = numberBox({name: "length_mm", min: 0}, () => {
    tool.moved();
    changed();
  });
  const tool = {
    guide: "Draw a line along something of known length at the height of the surface, and type that length.",
    points: [],
    add: (point) => addEnd(tool, point),
    moved() {
      if (this.points.length === 2 && apart(this.points) >= 2 && numberIn(length) > 0) scale.value = rounded(numberIn(length) / apart(this.points), 5);
    },
    value: () => numberIn(scale),
    shapes: () => tool.points.length === 2 && svg("polyline", {class: "drawn", points: tool.points.join(" ")}),
    controls: [labelled("Its length, mm", length), labelled("Scale, mm/px", scale)],
  };
  return tool;
}

function directionTool(value, changed) {
  const degrees = numberBox({name: "degrees", min: -360, max: 360, value}, () => {
    tool.points = [];
    changed();
  });
  const tool = {
    guide: "Draw an arrow that points toward the lip.",
    points: [],
    add: (point) => addEnd(tool, point),
    moved() {
      const [from, to] = this.points;
      if (apart(this.points) >= 2) degrees.value = Math.round((Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI);
    },
    value: () => numberIn(degrees),
    shapes({width, height}) {
      const length = this.points.length === 2 ? apart(this.points) : Math.min(width, height) / 4;
      const [x, y] = this.points[0] ?? [width / 2, height / 2];
      const tip = Math.min(width / 40, length / 2);
      return this.value() != null && svg("path", {class: "drawn", transform: `translate(${x},${y}) rotate(${this.value()})`,
        d: `M0,0H${length}m${-tip},${-tip / 2}L${length},0l${-tip},${tip / 2}`});
    },
    controls: labelled("Degrees: 0 is right, 90 down", degrees),
  };
  return tool;
}

export const kTools = {polygon: polygonTool, scale: scaleTool, direction: directionTool};
