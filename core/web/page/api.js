// Talks to the server.

const kPatienceMs = 8000;

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && String(value) !== "");
  return `api/${path}${given.length > 0 ? "?" + new URLSearchParams(given) : ""}`;
}

export const ofLine = (line, rest) => `lines/${encodeURIComponent(line)}${rest ? "/" + rest : ""}`;

export async function send(url, options = {signal: AbortSignal.timeout(kPatienceMs)}) {
  const response = await fetch(url, options);
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Refused(response.status, answer.error ?? `the server answered ${response.status}`);
}

export const get = async (path, query) => (await send(address(path, query))).json();

export async function post(path, body = {}, query = {}) {
  const isFile = body instanceof Blob;
  const headers = {"Content-Type": isFile ? "application/octet-stream" : "application/json"};
  return (await send(address(path, query), {method: "POST", headers, body: isFile ? body : JSON.stringify(body)})).json();
}

// Runs `task` again and again until `signal` aborts, never two at once, and not while the tab is hidden.
// A task may return its own pause. The result runs it at once.
export function poll(signal, pause_s, task, onFault = () => {}) {
  let wake = () => {};
  let again = false;
  const now = () => {
    again = true;
    wake();
  };
  document.addEventListener("visibilitychange", now, {signal});
  (async () => {
    while (!signal.aborted) {
      let next_s = pause_s;
      again = false;
      try {
        if (!document.hidden) next_s = (await task()) ?? pause_s;
      } catch (error) {
        if (!signal.aborted) onFault(error);
        if (!(error instanceof Refused || error instanceof DOMException || /fetch|load/i.test(error.message))) console.error(error);
      }
      if (again) continue;
      await new Promise((resolve) => {
        wake = resolve;
        setTimeout(resolve, next_s * 1000);
      });
    }
  })();
  return now;
}

// The server's clock, since a tablet's may be wrong.
let ahead_s = 0;
export const serverNow = () => Date.now() / 1000 + ahead_s;
export const setServerTime = (time_s) => (ahead_s = time_s - Date.now() / 1000);
