// The frame of every page about one line: its name, condition and alarms.
import {get, ofLine, poll} from "../api.js";
import {fill, h} from "../dom.js";
import {withUnit} from "../format.js";
import {alarmList, showAlarms} from "./alarms.js";
import {badge, conditionOf} from "./readings.js";

// Adds it to the page, and calls `onStatus` about once a second. Where the line does not answer, the last
// status comes again, as stale.
export function lineHead({root, signal, line}, onStatus = () => {}) {
  const head = h("div", {class: "line-head"}, h("h1", {}, line));
  const alarms = alarmList();
  let last;
  const show = (status) => {
    const {level, word, why} = conditionOf(status);
    fill(head, h("h1", {}, line), badge(level, word), h("span", {class: "why"}, why),
      h("span", {class: "facts"}, [status.origin, !status.stale && withUnit(status.rate_hz, "samples/s")].filter(Boolean).join(" · ")));
    showAlarms(alarms, [status], refresh);
    onStatus((last = status));
  };
  const refresh = poll(signal, 1, async () => show(await get(ofLine(line))), (error) => {
    if (last) show({...last, state: "unreachable", stale: true, failure: error.status ? error.message : ""});
    else fill(head, h("h1", {}, line), h("span", {class: "fault"}, error.message));
  });
  root.prepend(head);
  // At the foot, where coming and going they move no button.
  alarms.classList.add("at-foot");
  root.append(alarms);
}
