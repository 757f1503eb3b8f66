// A line's live picture. It asks for the next one only once it has shown the last, so a slow browser just sees fewer.
import {address, ofLine, poll, send} from "../api.js";
import {fill, h} from "../dom.js";
import {duration} from "../format.js";

const kStaleS = 5;

export class Video {
  canvas = h("canvas", {width: 4, height: 3});
  note = h("span", {class: "note"}, "Waiting for a picture");
  element = h("div", {class: "video waiting"}, this.canvas, this.note);
  held = false;
  interval_s = 0; // between the line's frames, where that is known
  onPicture = () => {};
  #visible = false;
  #query;
  #id;

  constructor(signal, line, query = {}) {
    this.#query = query;
    this.refresh = poll(signal, 2, () => this.#fetch(line), (error) => this.#say(error.status === 409 ? error.message : "No picture"));
    const watcher = new IntersectionObserver((entries) => {
      this.#visible = entries.at(-1).isIntersecting;
      if (this.#visible) this.refresh();
    });
    watcher.observe(this.element);
    signal.addEventListener("abort", () => watcher.disconnect());
  }

  choose(query) {
    this.#query = query;
    this.#id = null;
    this.refresh();
  }

  #say(words) {
    fill(this.note, words);
    this.element.classList.toggle("stale", words !== "");
  }

  async #fetch(line) {
    if (!this.#visible || this.held) return;
    const query = this.#query;
    const response = await send(address(ofLine(line, "picture"), {...query, after: this.#id, wait_s: 0}));
    const about = JSON.parse(response.headers.get("X-Picture"));
    const due = performance.now() + about.pause_s * 1000;
    if (response.status === 200 && query === this.#query) {
      const bitmap = await createImageBitmap(await response.blob());
      if (this.canvas.width !== bitmap.width || this.canvas.height !== bitmap.height) Object.assign(this.canvas, {width: bitmap.width, height: bitmap.height});
      this.canvas.getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
      this.#id = about.id;
      this.element.classList.remove("waiting");
      this.onPicture(about);
    }
    const old = about.age_s > Math.max(kStaleS, 4 * this.interval_s) + about.pause_s;
    if (about.id != null) this.#say(old ? `Picture is ${duration(about.age_s)} old` : "");
    else if (query === this.#query && this.#id != null) this.#say("Waiting for a picture");
    return about.id == null ? Math.min(Math.max(this.interval_s, 0.3), 2) : Math.max(due - performance.now(), 0) / 1000;
  }
}

// Outputs of a line's nodes, by the addresses that the API takes.
export const portsOf = (nodes, wanted) =>
  nodes.flatMap((node) => node.outputs.filter(wanted).map((output) => ({...output, node: node.name, port: `${node.name}.${output.name}`})));

export const isFrame = (output) => /^(oreflow\.)?frame(\/|$)/.test(output.type);
