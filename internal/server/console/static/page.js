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

/** @param {Element | null} part */
export function fieldsIn(part) {
  return /** @type {HTMLInputElement[]} */ ([...(part?.querySelectorAll("input[id]:not([type=file]), textarea[id], select[id]") ?? [])]);
}

/** @param {HTMLInputElement} field */
export function isTyped(field) {
  if (field instanceof HTMLSelectElement) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

/** @param {HTMLInputElement} field */
function wasOf(field) {
  return field.form?.querySelector("[name=was]");
}

/**
 * Replaces a part of the page. The focus stays, and so does what was typed, except in the form that was just sent.
 * @param {Element} old @param {Element} fresh @param {HTMLFormElement} [sent]
 */
export function replace(old, fresh, sent) {
  // A form's "was" is the value that its user began from, so it stays with all the fields of a form that they have typed in.
  const kept = fieldsIn(old).filter((field) => field.form !== sent && (isTyped(field) || (wasOf(field) && fieldsIn(field.form).some(isTyped))));
  const opened = old.querySelectorAll("details[id][open]");
  const focused = document.activeElement?.id;
  const scrolled = old.scrollTop;
  old.replaceWith(fresh);
  fresh.scrollTop = scrolled;
  for (const { id } of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const typed of kept) {
    const field = /** @type {HTMLInputElement | null} */ (document.getElementById(typed.id));
    if (!field) continue;
    Object.assign(field, { value: typed.value, checked: typed.checked });
    field.closest("details")?.setAttribute("open", "");
    wasOf(field)?.setAttribute("value", wasOf(typed)?.getAttribute("value") ?? "");
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
