// @ts-check
// Sends forms without leaving the page, so that a refusal or an outage loses nothing that was typed.
import { dropDraft } from "./draft.js";
import { alertOf, fieldsOf, parse, problemOf, replace, unreachable } from "./page.js";
import { announceSignOut } from "./session.js";

let sending = false;

export function sendForms() {
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  document.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "post" || form.getAttribute("action") === "/login") return; // password managers watch that one
    event.preventDefault();
    if (sending) return;
    sending = true;
    const problem = await send(form, event.submitter).catch(() => `${unreachable} What you typed is still here: try again.`);
    sending = false;
    if (problem) showProblem(form, problem);
  });
}

/** The second click of a double click would land on whatever the first one brought up. @param {MouseEvent} event */
function ignoreSecondClick(event) {
  const [doubleClickTime, reach] = [500, 5];
  if (event.detail === 0) return; // a key
  const [time, x, y] = JSON.parse(sessionStorage.getItem("click") ?? "[0, 0, 0]");
  if (Date.now() - time < doubleClickTime && Math.hypot(event.clientX - x, event.clientY - y) < reach) return event.preventDefault();
  if (/** @type {Element} */ (event.target).closest("form[method=post] button")) {
    sessionStorage.setItem("click", JSON.stringify([Date.now(), event.clientX, event.clientY]));
  }
}

/** Returns what went wrong, if anything did. @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
async function send(form, submitter) {
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  let response = await fetch(action, { method: "POST", body: fieldsOf(form, submitter), headers: { "Skillgraph-Script": "1" } });
  if (response.status === 204) {
    const next = new URL(response.headers.get("Location") ?? "/", location.href);
    if (action === "/logout") return announceSignOut();
    if (form.id === "editor") dropDraft();
    if (next.pathname !== location.pathname) return location.assign(next);
    history.replaceState(null, "", next);
    response = await fetch(next);
  }
  const page = await parse(response);
  const problem = problemOf(page, response);
  if (problem) return problem;
  replace(/** @type {Element} */ (document.querySelector("main")), /** @type {Element} */ (page.querySelector("main")), form);
  document.title = page.title;
  document.querySelector("main [role=alert], #saved, #secret")?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form @param {string} problem */
function showProblem(form, problem) {
  for (const earlier of document.querySelectorAll(".problem")) earlier.remove();
  const alert = alertOf(problem);
  (form.querySelector(".heading") ?? form.closest(".heading, .top") ?? form).after(alert);
  alert.scrollIntoView({ block: "nearest" });
}
