// Who is logged in, and actions that need an operator.
import {get, post} from "./api.js";
import {dialog, h, hint, labelled, notify, refill} from "./dom.js";

export const session = {name: null, role: null, has_users: true};

function show(answer) {
  Object.assign(session, {name: answer.name, role: answer.role, has_users: answer.has_users});
  const logOut = async () => {
    show(await post("logout"));
    dispatchEvent(new Event("sessionchange"));
  };
  refill(document.getElementById("person"), session, () => session.name
    ? [h("span", {}, session.name, h("small", {}, session.role)), h("button", {id: "log-out", onclick: logOut}, "Log out")]
    : h("button", {id: "log-in", onclick: () => logIn()}, "Log in"));
}

export const refreshSession = async () => show(await get("session"));

export async function logIn(why) {
  await refreshSession();
  const done = await dialog("Log in", [
    why && hint(why),
    !session.has_users && hint("There is no login yet. On the server, run ", h("code", {}, "oreflow user add NAME --role operator"), "."),
    labelled("Name", h("input", {name: "name", required: true, autocomplete: "username", autocapitalize: "none"})),
    labelled("Password", h("input", {name: "password", type: "password", required: true, autocomplete: "current-password"})),
  ], "Log in", async (fields) => show(await post("login", fields)));
  if (done) dispatchEvent(new Event("sessionchange"));
  return done;
}

// A handler for a button or form that changes something. What `change` returns is shown as a notice.
export const asOperator = (change) => async (event) => {
  event.preventDefault();
  const button = event.submitter ?? event.currentTarget;
  button.disabled = true;
  try {
    await refreshSession();
    if (session.role === "operator" || (await logIn("Changes need an operator's login."))) {
      const words = await change(event);
      if (words) notify(words);
    }
  } catch (error) {
    notify(error.message, true);
  }
  button.disabled = false;
};
