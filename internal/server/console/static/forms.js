// @ts-check
// Sends forms without leaving the page, so that a refusal or an outage loses nothing that was typed.
import { dropDraft } from "./draft.js";
import { offerNewer } from "./live.js";
import { alertOf, fieldsIn, fieldsOf, isTyped, parse, problemOf, replace, unreachable } from "./page.js";
import { announceSignOut } from "./session.js";
import { filesOf } from "./upload.js";

let sending = false;

export function sendForms() {
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  document.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "post" || form.getAttribute("action") === "/login") return; // password managers watch that one
    event.preventDefault();
    const question = event.submitter?.dataset.confirm;
    if (sending || (question && !confirm(question))) return;
    sending = true;
    const fields = fieldsIn(form);
    for (const field of fields) field.readOnly = true; // what is typed from now on would not be sent
    const problem = await send(form, event.submitter).catch(() => `${unreachable} What you typed is still here: try again.`);
    sending = false;
    if (!problem) return;
    for (const field of fields) field.readOnly = false;
    showProblem(form, problem);
  });
  window.addEventListener("beforeunload", (event) => {
    if (!sending && sessionStorage.getItem("user") !== null && fieldsIn(document.querySelector("form.decision")).some(isTyped)) event.preventDefault();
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
  const body = form.enctype === "multipart/form-data" ? filesOf(form, submitter) : fieldsOf(form, submitter);
  if (typeof body === "string") return body;
  let response = await fetch(action, { method: "POST", body, headers: { "Skillgraph-Script": "1" } });
  if (response.status === 204) {
    const next = new URL(response.headers.get("Location") ?? "/", location.href);
    if (action === "/logout") return announceSignOut();
    if (form.id === "editor") dropDraft();
    if (form.dataset.updates && (await updatePart(form, next))) return;
    if (next.pathname !== location.pathname) return location.assign(next);
    history.replaceState(null, "", next);
    response = await fetch(next);
  }
  const page = await parse(response);
  const problem = problemOf(page, response);
  if (problem) return problem;
  replace(/** @type {Element} */ (document.querySelector("main")), /** @type {Element} */ (page.querySelector("main")), form);
  document.title = page.title;
  offerNewer(false);
  const outcome = document.querySelector("main [role=alert], #unseen, #saved, #secret");
  outcome?.scrollIntoView({ block: "nearest" });
  if (document.activeElement !== document.body) return;
  // The button is gone, so the keyboard goes on from what it did.
  Object.assign(/** @type {HTMLElement} */ (outcome ?? document.querySelector("main")), { tabIndex: -1 }).focus({ preventScroll: true });
}

/**
 * Replaces only the part of the page that a form is about, so that the other buttons keep what they act on.
 * It reports whether the next page has that part.
 * @param {HTMLFormElement} form @param {URL} next
 */
async function updatePart(form, next) {
  const id = form.dataset.updates ?? "";
  const [old, fresh] = [document.getElementById(id), (await parse(await fetch(next))).getElementById(id)];
  if (!old || !fresh) return false;
  const revision = old.querySelector("[name=revision]")?.getAttribute("value");
  if (revision) fresh.querySelector("[name=revision]")?.setAttribute("value", revision); // the one that the page shows
  replace(old, fresh, form);
  if (document.activeElement === document.body) Object.assign(fresh, { tabIndex: -1 }).focus({ preventScroll: true });
  return true;
}

/** @param {HTMLFormElement} form @param {string} problem */
function showProblem(form, problem) {
  for (const earlier of document.querySelectorAll(".problem")) earlier.remove();
  const alert = alertOf(problem);
  (form.querySelector(".heading") ?? form.closest(".heading, .top") ?? form).after(alert);
  alert.scrollIntoView({ block: "nearest" });
}
