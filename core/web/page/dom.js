// Makes elements. Text only ever becomes a text node, so no name or label can turn into markup.

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const h = (tag, attributes, ...children) => dress(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return element;
}

// Fills anew only when `data` has changed, so that a refresh takes no button from under a finger.
const shown = new WeakMap();
export function refill(element, data, children) {
  const key = JSON.stringify(data);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  fill(element, children());
}

export const panel = (title, tools, ...body) =>
  h("section", {class: "panel"}, h("header", {}, h("h2", {}, title), tools && h("div", {class: "tools"}, tools)), body);

export const hint = (...words) => h("p", {class: "hint"}, words);

export const labelled = (words, control) => h("label", {class: "field"}, h("span", {}, words), control);

// From [value, words] pairs.
export const select = (attributes, choices, chosen) =>
  h("select", attributes, choices.map(([value, words]) => h("option", {value, selected: value === chosen}, words)));

// A head that ends in "#" is that of a column of numbers.
export function table(heads, rows, whenEmpty) {
  if (rows.length === 0) return hint(whenEmpty);
  const cell = (tag) => (content, i) => h(tag, {class: heads[i].endsWith("#") && "numeric"}, content);
  return h("div", {class: "scroll"}, h("table", {},
    h("thead", {}, h("tr", {}, heads.map((head) => head.replace("#", "")).map(cell("th")))),
    h("tbody", {}, rows.map((row) => h("tr", {}, row.map(cell("td")))))));
}

// A dialog around a form. It is removed when it closes, and stays open where `submit` throws.
export function dialog(title, body, verb, submit) {
  const fault = h("p", {class: "fault", role: "alert"});
  const button = h("button", {class: "primary"}, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      box.close("done");
    } catch (error) {
      fill(fault, error.message);
    }
    button.disabled = false;
  };
  const box = h("dialog", {}, h("form", {onsubmit}, h("h2", {}, title), body, fault,
    h("footer", {}, h("button", {type: "button", onclick: () => box.close()}, "Cancel"), button)));
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => box.addEventListener("close", () => {
    box.remove();
    resolve(box.returnValue === "done");
  }));
}

let noticeTimer;
export function notify(words, isFault = false) {
  const notice = fill(document.getElementById("notice"), words);
  Object.assign(notice, {hidden: false, className: isFault ? "bad" : "", onclick: () => (notice.hidden = true)});
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), isFault ? 20000 : 5000);
}
