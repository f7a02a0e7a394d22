// @ts-check
// Keeps the editor's unsaved text for as long as the tab lives. The text is kept with the revision that it began from,
// so that coming back to it cannot overwrite what others saved meanwhile.

const key = `draft ${location.pathname}${location.search}`;
let unsaved = false;

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement} */ (document.querySelector(`#editor [name=${name}]`));
}

/** The fields that make up a draft. Without its layer, a private one would come back as one for everyone. */
function present() {
  return ["markdown", "revision", "layer", "note"].filter(field);
}

export function dropDraft() {
  unsaved = false;
  sessionStorage.removeItem(key);
}

function restore() {
  const draft = JSON.parse(sessionStorage.getItem(key) ?? "null");
  if (!draft || draft.markdown === field("markdown").value) return;
  for (const name of present()) field(name).value = draft[name] ?? field(name).value;
  if (draft.action) field("markdown").form?.setAttribute("action", draft.action); // its revision is of that skill or proposal
  document.getElementById("restored")?.removeAttribute("hidden");
  queueMicrotask(() => field("markdown").dispatchEvent(new Event("input", { bubbles: true })));
}

export function keepDraft() {
  if (!document.getElementById("editor")) return;
  unsaved = document.querySelector("[data-unsaved]") !== null;
  if (!unsaved) restore();
  document.addEventListener("input", () => {
    unsaved = true;
    const fields = Object.fromEntries(present().map((name) => [name, field(name).value]));
    sessionStorage.setItem(key, JSON.stringify({ ...fields, action: field("markdown").form?.getAttribute("action") }));
  });
  document.addEventListener("click", ({ target }) => {
    const { id } = /** @type {Element} */ (target);
    if (id === "cancel") sessionStorage.removeItem(key);
    if (id !== "discard") return;
    dropDraft();
    location.reload();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) document.getElementById("save")?.click();
  });
  window.addEventListener("beforeunload", (event) => unsaved && sessionStorage.getItem("user") !== null && event.preventDefault());
}
