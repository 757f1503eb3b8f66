// What a line advises and what its actuators hold, the guard's state, and the audit log.
import {get, ofLine, poll, post} from "../api.js";
import {dialog, fill, h, hint, panel, refill, select, svg, table} from "../dom.js";
import {duration, figure, moment, titleOf, unitOf} from "../format.js";
import {lineHead} from "../parts/line_head.js";
import {badge, controlBadge, reading} from "../parts/readings.js";
import {linear} from "../parts/scales.js";
import {Trends} from "../parts/trends.js";
import {asOperator} from "../session.js";

const kMeanings = {
  advising: "It only advises, and writes nothing.",
  armed: "It writes setpoints, within the limits below.",
  holding: "It is holding the setpoints as they are.",
  suspended: "It writes nothing until the plant permits it.",
};
const kEvents = [["", "every event"], ["people", "what people did"]];

function gauge({min, max, actual, advised}) {
  const x = (value) => linear(min, max, 8, 252)(Math.min(Math.max(value, min), max));
  return svg("svg", {class: "chart gauge", viewBox: "0 0 260 42"},
    svg("rect", {class: "spread", x: 8, y: 13, width: 244, height: 12}),
    actual != null && svg("rect", {class: "bar", x: 8, y: 13, width: x(actual) - 8, height: 12}),
    advised != null && svg("path", {class: "advised", d: `M${x(advised)},13l-6,-10h12z`}),
    svg("text", {x: 8, y: 39}, figure(min)), svg("text", {class: "end", x: 252, y: 39}, figure(max)));
}

function setpointTable({setpoints}, quality) {
  return table(["Setpoint", "Actual#", "▼ Advised#", "Range", "Largest move"], setpoints.map((setpoint) => {
    const unit = unitOf(setpoint.name);
    return [h("b", {}, titleOf(setpoint.name)), reading(setpoint.actual, unit, quality), reading(setpoint.advised, unit, quality),
      gauge(setpoint), `${Number(setpoint.step.toPrecision(3))} ${unit} every ${duration(setpoint.dwell_s)}`];
  }), "It has no setpoints.");
}

function actuatorPanel(line, {node}, refresh) {
  const command = async (verb) => {
    await post(ofLine(line, verb), {node});
    refresh();
  };
  const warning = h("p", {}, `Once armed, ${line} writes its advice to ${node} by itself, within the guard's limits, until it is disarmed or reloaded.`);
  const arm = h("button", {class: "arm", onclick: asOperator(async () => void (await dialog(`Arm ${node}?`, warning, "Arm", () => command("arm"))))}, "Arm…");
  const disarm = h("button", {class: "primary disarm", onclick: asOperator(() => command("disarm"))}, "Disarm");
  const [state, setpoints] = [h("p", {class: "guard-state"}), h("div", {class: "setpoints"})];
  const update = (actuator, fault) => {
    fill(state, fault ? [badge("bad", "unknown"), fault] : [
      controlBadge(actuator.state), actuator.armed && actuator.state !== "armed" && badge("armed", "armed"),
      !actuator.healthy && actuator.armed && badge("bad", "not healthy"), actuator.simulated && badge("idle", "simulated"),
      h("span", {}, kMeanings[actuator.state], " ", h("b", {}, actuator.reason))]);
    fill(setpoints, setpointTable(actuator, fault ? "stale" : "good"));
    [arm.hidden, disarm.hidden] = [actuator.armed || !!fault, !actuator.armed && !fault];
  };
  return {element: panel(`Actuator ${node}`, [arm, disarm], state, setpoints), update};
}

function auditPanel({signal, line}) {
  const entries = h("div", {class: "audit"});
  const filter = select({"aria-label": "Events", onchange: () => refresh()}, kEvents);
  const refresh = poll(signal, 3, async () => {
    const ofPeople = filter.value === "people";
    const log = await get(ofLine(line, "audit"), {limit: ofPeople ? 2000 : 100});
    const shown = log.entries.filter((entry) => !ofPeople || entry.who).slice(0, 100);
    refill(entries, shown, () => table(["Time", "Who", "Event", "What"], shown.map((entry) =>
      [h("time", {}, moment(entry.time_s)), entry.who ?? entry.node ?? "", entry.event, entry.text ?? ""]), "Nothing has been logged."));
    return ofPeople ? 15 : 3;
  });
  return {element: panel("Audit log", filter, entries), refresh};
}

export function show(page) {
  const {root, signal, line} = page;
  const [audit, trends, list] = [auditPanel(page), new Trends(signal, line), h("div", {class: "stack"})];
  const trended = panel("Trends", trends.tools, trends.element);
  let [panels, actuators] = [[], []];
  trended.hidden = true;
  fill(root, h("div", {class: "columns"}, h("div", {class: "stack"}, list, trended), audit.element));

  const refresh = poll(signal, 1, async () => {
    ({actuators} = await get(ofLine(line, "control")));
    refill(list, actuators.map(({node}) => node), () => {
      panels = actuators.map((actuator) => actuatorPanel(line, actuator, () => [refresh(), audit.refresh()]));
      return panels.length > 0 ? panels.map(({element}) => element) : panel("Actuators", null, hint("This line has no actuator: it only measures."));
    });
    panels.forEach(({update}, i) => update(actuators[i]));
  }, (error) => panels.forEach(({update}, i) => update(actuators[i], error.message)));

  lineHead(page, (status) => {
    const applied = (status.columns ?? []).filter(({name}) => name.endsWith("_applied")).slice(0, 8);
    trended.hidden = applied.length === 0;
    trends.setColumns(applied.map((column) => {
      const name = column.name.slice(0, -"_applied".length);
      return {...column, title: titleOf(name), beside: `${name}_advised`, legend: `${unitOf(name)} ── actual  ┄┄ advised`};
    }));
  });
}
