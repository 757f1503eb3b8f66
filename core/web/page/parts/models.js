// The model in service, and candidates that are trained from the line's history and set beside it.
import {get, ofLine, poll, post} from "../api.js";
import {dialog, fill, h, hint, labelled, panel, refill, table} from "../dom.js";
import {figure, moment} from "../format.js";
import {asOperator} from "../session.js";
import {badge} from "./readings.js";

const percent = (share) => (share == null ? "—" : `${(100 * share).toFixed(1)} %`);
const lastPart = (path) => path.replace(/\/+$/, "").split("/").at(-1);
const classifies = (scores) => "accuracy" in scores;
const beats = (scores, other) => (classifies(scores) ? scores.accuracy > other.accuracy : scores.rmse < other.rmse);
const headline = (scores) => (classifies(scores) ? `accuracy ${percent(scores.accuracy)}` : `RMSE ${figure(scores.rmse)}`);

// The candidate, the model that was in service, and the trivial rivals, all on the same marks.
function comparison({scores, rival, rival_scores}) {
  const others = [...(rival_scores ? [[`${lastPart(rival)}, then in service`, rival_scores]] : []), ...Object.entries(scores.rivals ?? {})];
  const row = ([name, each]) => [name, ...(classifies(scores) ? [percent(each.accuracy), percent(each.f1)] : [figure(each.rmse), figure(each.r2)]), each.rows];
  const unbeaten = others.filter(([, other]) => !beats(scores, other)).map(([name]) => name);
  return [
    table([scores.target, ...(classifies(scores) ? ["Accuracy#", "F1#"] : ["RMSE#", "R²#"]), "Rows#"], [[h("b", {}, "This candidate"), scores], ...others].map(row)),
    unbeaten.length > 0 && h("p", {class: "reading uncertain doubt"}, `It does not beat: ${unbeaten.join("; ")}.`),
    hint(`Scored by ${scores.method}. A model that was trained on these same marks scores too well on them.`),
    scores.warnings?.map((warning) => hint(warning)),
  ];
}

// How the model in service, and one in shadow, have done on the marks that came after their answers.
function recordOf(record) {
  const namesFor = (task) => (task === "regression"
    ? {model: "In service", corrected: "With its bias taken out", last_assay: "The assay before", shadow: "In shadow"}
    : {model: "In service", last_assay: "The mark before", shadow: "In shadow"});
  return [
    record?.sheet?.error && h("p", {class: "fault"}, record.sheet.error),
    record?.targets.map(({target, task, matched, drifting, scores}) => [
      drifting && h("p", {}, badge("uncertain", "drifting"), ` Its recent answers for ${target} are worse than in training.`),
      matched > 0 && table([`${target}, in the plant`, "Score#", "Marks#"],
        Object.entries(namesFor(task)).filter(([key]) => scores[key]).map(([key, name]) => [name, headline(scores[key]), scores[key].rows]))]),
  ];
}

export function modelPanel({signal, line}) {
  const [current, candidates] = [h("div", {class: "stack"}), h("div", {class: "stack"})];
  const ask = () => get(ofLine(line, "models"));
  const confirmed = (title, verb, rest, body, words) => asOperator(async () => {
    const warning = h("p", {}, `${line} reloads with that model. If it is armed, it goes back to advising.`);
    if (!(await dialog(title, warning, verb, () => post(ofLine(line, rest), body)))) return;
    refresh();
    return words;
  });

  const retrain = (model, lag_s) => asOperator(async () => {
    await dialog("Retrain from this line's history", [
      labelled("What to learn: an assay, or \"state\" for the marked stretches", h("input", {name: "target", value: model.learns_from, required: true})),
      model.task === "regression" && labelled("From the camera to the sampler, min", h("input", {name: "minutes", type: "number", step: "any", min: 0, value: lag_s / 60})),
      hint("The model in service stays until you promote the new one."),
    ], "Retrain", ({target, minutes}) => post(ofLine(line, "models/train"), {target, lag_s: minutes ? minutes * 60 : undefined}));
    refresh();
  });

  const showCandidate = (candidate, i) => h("details", {class: "candidate", open: i === 0},
    h("summary", {}, `${candidate.time_s ? moment(candidate.time_s) : candidate.id}, by ${candidate.who ?? "—"} `,
      candidate.in_service ? badge("armed", "in service") : badge(candidate.state === "failed" ? "bad" : "idle", candidate.state)),
    h("div", {class: "stack"}, candidate.scores && comparison(candidate),
      !candidate.rival_scores && candidate.log && h("pre", {class: "training-log"}, candidate.log),
      candidate.state === "ready" && !candidate.in_service && h("div", {},
        h("button", {class: "primary promote", onclick: confirmed("Promote this candidate?", "Promote", "models/promote", {id: candidate.id}, "It is in service.")}, "Promote…"))));

  const refresh = poll(signal, 5, async () => {
    const {in_service: model, earlier, record, candidates: all} = await ask();
    const training = all.some(({state}) => state === "training");
    refill(current, [model, earlier, training, record?.sheet, record?.targets.map(({scores, drifting}) => [scores, drifting])], () => (!model ? hint("This line's graph has no model. Its marks and assays are kept all the same.") : [
      h("p", {id: "in-service", title: model.folder}, "In service: ", h("b", {}, lastPart(model.folder)), `, for ${model.target}`, model.scores && `; ${headline(model.scores)} in training.`),
      recordOf(record),
      h("div", {class: "fields"},
        h("button", {id: "retrain", disabled: training, onclick: retrain(model, record?.lag_s ?? 0)}, "Retrain…"),
        earlier && h("button", {id: "roll-back", onclick: confirmed(`Go back to ${lastPart(earlier)}?`, "Roll back", "models/roll-back", {}, "The earlier model is in service.")}, "Roll back…"))]));
    refill(candidates, all, () => all.map(showCandidate));
    return training ? 1 : 5;
  }, (error) => refill(current, error.message, () => h("p", {class: "fault"}, error.message)));

  return {element: panel("Model", null, current, candidates), inService: async () => (await ask()).in_service};
}
