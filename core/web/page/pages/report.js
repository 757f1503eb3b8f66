// The shift report of one line or of all, in a frame from which it prints alone.
import {address, ofLine, serverNow} from "../api.js";
import {fill, h, labelled} from "../dom.js";
import {fromInput, timeZone, toInput} from "../format.js";

const kLengthsH = [1, 8, 12, 24];

export function show({root, line}) {
  const [from, to] = [0, 1].map(() => h("input", {type: "datetime-local", step: 1, required: true, onchange: load}));
  const frame = h("iframe", {title: "Shift report", sandbox: "allow-same-origin allow-modals"});
  const saver = h("a", {class: "button", download: `${line || "plant"} report.html`}, "Save");

  function load() {
    if (!(fromInput(from.value) < fromInput(to.value))) return;
    const query = {from_s: fromInput(from.value), to_s: fromInput(to.value), time_zone: timeZone()};
    frame.src = saver.href = address(line ? ofLine(line, "report") : "report", query);
  }

  function showLast(hours) {
    [from.value, to.value] = [toInput(serverNow() - hours * 3600), toInput(serverNow())];
    load();
  }

  fill(root, h("div", {class: "fields"}, h("h1", {}, line || "All lines"),
    h("div", {class: "choices"}, kLengthsH.map((hours) => h("button", {onclick: () => showLast(hours)}, `Last ${hours} h`))),
    labelled("From", from), labelled("To", to), saver,
    h("button", {class: "primary", onclick: () => frame.contentWindow.print()}, "Print")), frame);
  showLast(8);
}
