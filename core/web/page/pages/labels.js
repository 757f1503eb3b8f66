// What people know of a line's past, and the models that learn from it.
import {address, get, ofLine, poll, post, send, serverNow} from "../api.js";
import {fill, h, hint, labelled, panel, refill, table} from "../dom.js";
import {duration, fromInput, moment, toInput} from "../format.js";
import {lineHead} from "../parts/line_head.js";
import {modelPanel} from "../parts/models.js";
import {sheetForm} from "../parts/sheet_upload.js";
import {Trends} from "../parts/trends.js";
import {asOperator} from "../session.js";

const kListed = 100;
const kYearS = 366 * 86400;

const timeBox = (name, attributes) => h("input", {name, type: "datetime-local", step: 1, required: true, ...attributes});
const nameBox = (name, list) => h("input", {name, list, required: true, maxlength: 100, autocomplete: "off"});
const suggest = (list, names) => refill(list, names, () => [...new Set(names)].map((value) => h("option", {value})));

// The stored pictures nearest to the start, the middle and the end.
async function showPictures(element, line, {from_s, to_s}) {
  const figures = new Map();
  for (const wanted_s of [from_s, (from_s + to_s) / 2, to_s]) {
    const response = await send(address(ofLine(line, "past-picture"), {time_s: wanted_s}));
    if (response.status !== 200) continue;
    const {time_s} = JSON.parse(response.headers.get("X-Picture"));
    const bitmap = await createImageBitmap(await response.blob());
    const canvas = h("canvas", {width: bitmap.width, height: bitmap.height});
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    figures.set(time_s, h("figure", {}, canvas, moment(time_s), (time_s < from_s || time_s > to_s) && ", outside the stretch"));
  }
  fill(element, [...figures.values()]);
}

export function show(page) {
  const {root, signal, line} = page;
  const trends = new Trends(signal, line, {withLabels: true});
  const [labelList, assayList, pictures] = [h("div", {id: "labels"}), h("div", {id: "assays"}), h("div", {class: "past-pictures"})];
  const [states, assayNames] = [h("datalist", {id: "states"}), h("datalist", {id: "assay-names"})];
  const [from, to] = [timeBox("from"), timeBox("to")];
  const models = modelPanel(page);

  const change = async (rest, body, words) => {
    await post(ofLine(line, rest), body);
    trends.marked = null;
    refresh();
    return words;
  };
  const remover = (kind, id) => h("button", {onclick: asOperator(() => change(`${kind}/remove`, {id}, "Removed. The audit log keeps what it was."))}, "Remove");
  const refreshLists = poll(signal, 10, async () => {
    const {labels, assays} = await get(ofLine(line, "marks"), {from_s: serverNow() - kYearS, to_s: serverNow() + 86400});
    const newest = (marks) => marks.slice(-kListed).reverse();
    refill(labelList, newest(labels), () => table(["From", "Length#", "State", "By", "#"], newest(labels).map((label) =>
      [h("time", {}, moment(label.from_s)), duration(label.to_s - label.from_s), h("b", {}, label.state), label.who, remover("labels", label.id)]), "No stretch is marked yet."));
    refill(assayList, newest(assays), () => table(["Sampled", "Composite of#", "Assay", "Value#", "By", "#"], newest(assays).map((assay) =>
      [h("time", {}, moment(assay.to_s)), assay.to_s > assay.from_s ? duration(assay.to_s - assay.from_s) : "grab", assay.name, h("b", {}, assay.value), assay.who, remover("assays", assay.id)]), "There is no assay yet."));
    const inService = await models.inService();
    suggest(states, [...(inService?.classes ?? []), ...labels.map(({state}) => state)]);
    suggest(assayNames, [...(inService?.task === "regression" ? [inService.target] : []), ...assays.map(({name}) => name)]);
  });
  const refresh = () => [refreshLists(), trends.refresh()];

  trends.onDrag = (period) => {
    trends.marked = period;
    [from.value, to.value] = [toInput(period.from_s), toInput(period.to_s)];
    showPictures(pictures, line, period).catch(() => fill(pictures));
  };
  const submitting = (save) => asOperator(({target}) => save(Object.fromEntries(new FormData(target))));
  const saveLabel = (fields) => change("labels", {state: fields.state.trim(), from_s: fromInput(fields.from), to_s: fromInput(fields.to)}, "Marked.");
  const saveAssay = ({name, value, sampled, minutes}) =>
    change("assays", {name: name.trim(), value: Number(value), from_s: fromInput(sampled) - 60 * minutes, to_s: fromInput(sampled)}, "The assay is saved.");

  fill(root, h("div", {class: "columns"},
    h("div", {class: "stack"},
      panel("Mark a stretch of time", trends.tools, trends.element, hint("Drag across the trends, or type the times."),
        h("form", {class: "fields", id: "mark", onsubmit: submitting(saveLabel)},
          labelled("From", from), labelled("To", to), labelled("State", nameBox("state", states.id)), states, h("button", {class: "primary"}, "Mark")),
        pictures, labelList)),
    h("div", {class: "stack"},
      panel("Assays", null,
        h("form", {class: "fields", id: "assay", onsubmit: submitting(saveAssay)},
          labelled("Name", nameBox("name", assayNames.id)), assayNames,
          labelled("Value", h("input", {name: "value", type: "number", step: "any", required: true})),
          labelled("Sampled at", timeBox("sampled", {value: toInput(serverNow())})),
          labelled("Composite, min", h("input", {name: "minutes", type: "number", step: "any", min: 0, placeholder: "grab"})),
          h("button", {class: "primary"}, "Save")),
        sheetForm(line, refresh), assayList),
      models.element)));
  lineHead(page, (status) => trends.setColumns(status.key_columns.slice(0, 4).map((name) => status.columns.find((column) => column.name === name)).filter(Boolean)));
}
