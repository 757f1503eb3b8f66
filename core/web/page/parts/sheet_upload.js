// Loads the laboratory's sheet: first how to read it, then what was found, and only then is it saved.
import {ofLine, post} from "../api.js";
import {dialog, h, hint, labelled, select, table} from "../dom.js";
import {moment, timeZone} from "../format.js";
import {asOperator} from "../session.js";

const kMaxBytes = 8 << 20;

export function sheetForm(line, refresh) {
  const upload = (file, query) => post(ofLine(line, "assays/sheet"), file, {...query, name: file.name});
  let [file, query, found, saved] = [];

  const askHowToRead = () => dialog("Load the laboratory's sheet", [
    labelled("File, CSV or xlsx", h("input", {type: "file", name: "sheet", accept: ".csv,.tsv,.txt,.xlsx", required: true})),
    labelled("Dates", select({name: "date_order"}, [["", "as the sheet settles it"], ["dmy", "day, month, year"], ["mdy", "month, day, year"]])),
    labelled("Decimal mark", select({name: "decimal"}, [["", "as the sheet settles it"], ["point", "point"], ["comma", "comma"]])),
    labelled("Time zone", h("input", {name: "time_zone", value: timeZone()})),
    labelled("Length of a composite, min", h("input", {name: "minutes", type: "number", step: "any", min: 0, placeholder: "the time between assays"})),
  ], "Read", async ({sheet, minutes, ...reading}) => {
    if (sheet.size > kMaxBytes) throw new Error("The file is past the limit of 8 MiB.");
    [file, query] = [sheet, {...reading, interval_s: minutes * 60 || null}];
    found = await upload(file, {...query, preview: 1}).catch((error) => {
      throw new Error(error.message.replace("--interval", "the length of a composite"));
    });
  });

  const askWhatToKeep = () => dialog(`Assays in ${file.name}`, [
    table(["Load", "Assays#", "From", "To", "Last value#"], found.columns.map(({name, count, from_s, to_s, last_value}) =>
      [h("label", {}, h("input", {type: "checkbox", name, checked: true}), " ", name), count, moment(from_s), moment(to_s), last_value])),
    found.notes.map((note) => hint(note)),
  ], "Save", async (ticked) => {
    if (Object.keys(ticked).length === 0) throw new Error("Tick at least one column.");
    ({saved} = await upload(file, {...query, columns: Object.keys(ticked)}));
  });

  const onclick = asOperator(async () => {
    if (!(await askHowToRead()) || !(await askWhatToKeep())) return;
    refresh();
    return `${saved} assays are saved.`;
  });
  return h("div", {}, h("button", {id: "upload", onclick}, "Load the laboratory's sheet…"));
}
