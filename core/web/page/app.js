// The bar on top, the choice of page, and the watch on the whole plant that every page shares.
import {get, poll, serverNow, setServerTime} from "./api.js";
import {fill, h, hint, refill, select} from "./dom.js";
import {clock, day} from "./format.js";
import {showPlant} from "./pages/plant.js";
import {logIn, refreshSession} from "./session.js";

const kLinePages = {line: "Line", graph: "Graph", setup: "Set-up", labels: "Labels and assays", control: "Control", report: "Shift report"};
const part = (id) => document.getElementById(id);
const link = (page, line) => `#/${page}${line ? "/" + encodeURIComponent(line) : ""}`;

let plant = null;
let onPlant = () => {};
let leaving = new AbortController();
let lockedOut = false;

function place() {
  const [, page, line = ""] = location.hash.split("/");
  return Object.hasOwn(kLinePages, page) && (line || page === "report") ? {page, line: decodeURIComponent(line)} : {page: "", line: ""};
}

function showBar() {
  const {page, line} = place();
  const names = plant?.lines.map(({name}) => name) ?? [];
  const tab = (to, words, ofLine) => h("a", {href: link(to, ofLine), "aria-current": to === page && "page"}, words);
  const onchange = (event) => (location.hash = link(page, event.target.value));
  refill(part("places"), [page, line, names], () => [
    tab("", "Plant"),
    line && select({"aria-label": "Line", onchange}, names.map((name) => [name, name]), line),
    line ? Object.entries(kLinePages).map(([to, words]) => tab(to, words, line)) : tab("report", kLinePages.report),
  ]);
  const alarms = plant?.lines.flatMap((each) => each.alarms) ?? [];
  const count = fill(part("alarm-count"), `${alarms.length} ${alarms.length === 1 ? "alarm" : "alarms"}`);
  count.hidden = alarms.length === 0;
  count.className = alarms.some((alarm) => !alarm.acknowledged_by) ? "new" : "";
}

async function showPage() {
  leaving.abort();
  leaving = new AbortController();
  onPlant = () => {};
  const {signal} = leaving;
  const {page, line} = place();
  const root = h("div", {class: `${page || "plant"}-page`});
  fill(part("page"), root);
  showBar();
  document.title = [line, kLinePages[page] ?? "Plant", "oreflow"].filter(Boolean).join(" · ");
  if (lockedOut) return fill(root, h("div", {class: "locked"}, hint("Log in to see the plant."), h("button", {class: "primary", onclick: () => logIn()}, "Log in")));
  if (!page) {
    onPlant = showPlant({root, signal, refresh: () => refreshPlant()});
    return plant ? onPlant(plant) : undefined;
  }
  try {
    const {show} = await import(`./pages/${page}.js`);
    if (!signal.aborted) await show({root, signal, line});
  } catch (error) {
    fill(root, h("p", {class: "fault"}, error.message));
  }
}

function setLockedOut(now) {
  if (now === lockedOut) return;
  lockedOut = now;
  if (now) plant = null;
  refreshSession();
  showPage();
}

function setLost(lost) {
  const since = plant ? ` since ${clock(plant.time_s)}` : "";
  fill(part("lost"), `No connection to oreflow${since}. Nothing on this page is current.`).hidden = !lost;
  document.body.classList.toggle("lost", lost);
}

const refreshPlant = poll(new AbortController().signal, 1, async () => {
  plant = await get("lines");
  setServerTime(plant.time_s);
  setLost(false);
  setLockedOut(false);
  showBar();
  onPlant(plant);
  return place().page ? 2 : 1;
}, (error) => {
  setLost(error.status !== 401);
  if (error.status === 401) setLockedOut(true);
});

const showClock = () => fill(part("clock"), h("small", {}, day(serverNow())), clock(serverNow()));
setInterval(showClock, 500);
showClock();
addEventListener("hashchange", showPage);
addEventListener("sessionchange", refreshPlant);
refreshSession();
showPage();
