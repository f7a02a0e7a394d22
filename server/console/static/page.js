// @ts-check
// Fetches pages, and puts parts of them in this one.

export const unreachable = "The server cannot be reached.";

/** @param {Response} response */
export async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Says what is wrong, if the answer is an error page, the sign-in page, or none of the console's. @param {Document} page @param {Response} response */
export function problemOf(page, response) {
  if (page.querySelector("main.page-login")) return "You are not signed in any more. Sign in from another tab, then try again here.";
  if (!page.querySelector("main#main")) return `The server answered ${response.status}.`;
  return page.getElementById("error")?.textContent ?? "";
}

/** @param {string} text */
export function alertOf(text) {
  return Object.assign(document.createElement("p"), { className: "notice error problem", role: "alert", textContent: text });
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} [submitter] */
export function fieldsOf(form, submitter) {
  return new URLSearchParams(/** @type {any} */ (new FormData(form, submitter)));
}

/**
 * Replaces a part of the page. The focus stays, and so does what was typed, except in the form that was just sent.
 * @param {Element} old @param {Element} fresh @param {HTMLFormElement} [sent]
 */
export function replace(old, fresh, sent) {
  const fields = /** @type {HTMLInputElement[]} */ ([...old.querySelectorAll("input[id], textarea[id]")]);
  const typed = fields.filter((field) => field.form !== sent && field.value !== field.defaultValue && field.type !== "checkbox");
  // A form's "was" is the value that its user began from, so it stays with what they typed.
  const kept = typed.map((field) => /** @type {const} */ ([field.id, field.value, field.form?.querySelector("[name=was]")?.getAttribute("value") ?? undefined]));
  const focused = document.activeElement?.id;
  const scrolled = old.scrollTop;
  old.replaceWith(fresh);
  fresh.scrollTop = scrolled;
  for (const [id, value, was] of kept) {
    const field = /** @type {HTMLInputElement | null} */ (document.getElementById(id));
    if (!field) continue;
    field.value = value;
    field.closest("details")?.setAttribute("open", "");
    if (was !== undefined) field.form?.querySelector("[name=was]")?.setAttribute("value", was);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
