import {ofLine, post} from "../api.js";
import {h, refill} from "../dom.js";
import {moment} from "../format.js";
import {asOperator} from "../session.js";

// The active alarms of some lines: those that nobody has acknowledged first, and then the newest.
export function showAlarms(element, lines, refresh) {
  const alarms = lines.flatMap((line) => line.alarms.map((alarm) => ({...alarm, line: line.name})))
    .sort((a, b) => !!a.acknowledged_by - !!b.acknowledged_by || b.since_s - a.since_s);
  const acknowledge = (alarm) => asOperator(async () => {
    await post(ofLine(alarm.line, "acknowledge"), {alarm: alarm.name});
    refresh();
  });
  element.hidden = alarms.length === 0;
  refill(element, alarms, () => alarms.map((alarm) => h("li", {class: alarm.acknowledged_by ? "seen" : "new"},
    h("i", {}, "!"),
    h("a", {href: `#/line/${encodeURIComponent(alarm.line)}`}, alarm.line),
    h("span", {title: alarm.name}, alarm.message),
    h("time", {}, moment(alarm.since_s)),
    alarm.acknowledged_by ? h("small", {}, `acknowledged by ${alarm.acknowledged_by}`) : h("button", {onclick: acknowledge(alarm)}, "Acknowledge"))));
}

export const alarmList = () => h("ul", {class: "alarms", "aria-label": "Active alarms", hidden: true});
