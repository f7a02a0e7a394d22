// @ts-check
// Keeps the part of the page with the id "live" current: as the user types, and as the registry changes.
import { alertOf, fieldsIn, fieldsOf, isTyped, parse, problemOf, replace, unreachable } from "./page.js";

const state = document.body.dataset;
let latest = new AbortController();
/** @type {WebSocket | undefined} */
let socket;

/** @param {string} problem */
export function showInstead(problem) {
  document.getElementById("live")?.replaceChildren(alertOf(problem));
}

/** @param {boolean} shown */
export function offerNewer(shown) {
  document.querySelector("#newer p")?.toggleAttribute("hidden", !shown);
}

/**
 * Reports whether the live part must stay as it is. One that has buttons changes only when the user asks, so that they
 * act on what the user saw. Content that was purged or recalled is taken away at once, and its buttons with it.
 * @param {HTMLElement} old @param {HTMLElement} fresh
 */
function holdsStill(old, fresh) {
  if (old.dataset.shown === undefined || !(old.querySelector("form") || old.dataset.cleared)) return false;
  const { shown, withdrawn = "" } = fresh.dataset;
  const isWithdrawn = withdrawn !== (old.dataset.withdrawn ?? "");
  if (isWithdrawn && withdrawn) {
    showInstead(withdrawn);
    old.dataset.cleared = "yes";
  }
  offerNewer(isWithdrawn || shown !== old.dataset.shown);
  return true;
}

/**
 * Shows a fresh copy of the live part, or why there is none. It reports whether the server answered.
 * @param {string} url @param {RequestInit} [options]
 */
export async function refresh(url, options = {}) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  try {
    const response = await fetch(url, { ...options, signal });
    const page = await parse(response);
    const [old, fresh] = [document.getElementById("live"), page.getElementById("live")];
    if (!old || !fresh) {
      showInstead(problemOf(page, response));
      offerNewer(false);
      return true;
    }
    if (!holdsStill(old, fresh)) {
      replace(old, fresh);
      offerNewer(false);
    }
    state.digest = page.body.dataset.digest;
    if (!options.method && state.scope !== page.body.dataset.scope) {
      state.scope = page.body.dataset.scope;
      subscribe();
    }
    return true;
  } catch {
    return signal.aborted; // by a newer request
  }
}

export function refreshAsTyped() {
  let timer = 0;
  document.addEventListener("input", ({ target }) => {
    const form = /** @type {Element} */ (target).closest("form[data-refresh]");
    if (!(form instanceof HTMLFormElement)) return;
    clearTimeout(timer);
    timer = window.setTimeout(async () => {
      if (await refreshWith(form)) return;
      showInstead(unreachable);
      state.digest = "stale"; // so that it is fetched when the server is back
    }, 150);
  });
}

/** @param {HTMLFormElement} form */
function refreshWith(form) {
  const fields = fieldsOf(form);
  if (form.method === "post") {
    fields.set("preview", "1");
    return refresh(form.action, { method: "POST", body: fields });
  }
  const query = new URLSearchParams([...fields].filter(([, value]) => value)).toString();
  history.replaceState(null, "", location.pathname + (query && `?${query}`));
  return refresh(location.href);
}

/** @param {string} id @param {string} text */
function show(id, text) {
  const element = document.getElementById(id);
  if (element) element.dataset.state = element.textContent = text;
}

/** @param {{version: string, contentDigest: string}} change */
async function onChange(change, retries = 2) {
  show("version", change.version);
  if (change.contentDigest === state.digest || !document.querySelector("[data-follow]")) return;
  await refresh(location.href);
  // The replica that answered may be a moment behind the one that told us.
  if (state.digest !== change.contentDigest && retries > 0) setTimeout(onChange, 500, change, retries - 1);
}

function isQueue() {
  return document.querySelector("[data-follow=proposals]") !== null;
}

let waiting = 0;

/** Makes one request of the many events of an import. */
function refreshSoon() {
  waiting ||= window.setTimeout(() => {
    waiting = 0;
    refresh(location.href);
  }, 500);
}

function subscribe(pause = 500) {
  if (socket) Object.assign(socket, { onclose: null, onmessage: null }).close();
  const own = (socket = new WebSocket(location.origin.replace(/^http/, "ws") + "/graphql", "graphql-transport-ws"));
  const query = "subscription($scope: Scope) { skillsChanged(includeReferences: true, scope: $scope) { version contentDigest } }";
  const variables = { scope: JSON.parse(state.scope || "null") };
  own.onopen = () => own.send(JSON.stringify({ type: "connection_init" }));
  own.onmessage = (event) => {
    const { type, id, payload } = JSON.parse(event.data);
    if (type === "connection_ack") {
      own.send(JSON.stringify({ type: "subscribe", id: "skills", payload: { query, variables } }));
      if (isQueue()) own.send(JSON.stringify({ type: "subscribe", id: "proposals", payload: { query: "subscription { proposalsChanged { position } }" } }));
    }
    if (type === "error" || payload?.errors) return end("Not live");
    if (type !== "next") return;
    pause = 500;
    // History follows only partly: the purge of an old revision changes no list.
    show("connection", document.querySelector("[data-follow]:not([data-follow=partly])") ? "Live" : "Connected");
    if (isQueue()) refreshSoon(); // also at the first message, since a proposal may have come while there was no socket
    if (id === "skills") onChange(payload.data.skillsChanged);
  };
  own.onclose = ({ code }) => {
    const tokenEnded = 4403;
    if (code === tokenEnded) return end("Signed out");
    show("connection", "Reconnecting");
    setTimeout(subscribe, pause * (1 + Math.random()), Math.min(2 * pause, 10_000));
  };
}

/** The caller may no longer see what the page shows, so it is fetched once more, unless that would lose their text. @param {string} why */
function end(why) {
  show("connection", why);
  if (document.querySelector("[data-follow]")) refresh(location.href);
  else if (why === "Signed out" && !fieldsIn(document.querySelector("#editor, form.decision")).some(isTyped) && !document.querySelector("[data-unsaved]")) location.reload();
}

export function follow() {
  if (state.digest) subscribe();
  document.getElementById("hide-newer")?.addEventListener("click", () => offerNewer(false));
  document.getElementById("show-newer")?.addEventListener("click", async () => {
    delete document.getElementById("live")?.dataset.shown;
    if (!(await refresh(location.href))) showInstead(unreachable);
    Object.assign(/** @type {HTMLElement} */ (document.querySelector("main")), { tabIndex: -1 }).focus({ preventScroll: true });
  });
}
