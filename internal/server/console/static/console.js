// @ts-check
// Every page works without scripts. They add results as you type, updates as the registry changes, and keep what you typed.
import { keepDraft } from "./draft.js";
import { sendForms } from "./forms.js";
import { follow, refreshAsTyped } from "./live.js";
import { watchSession } from "./session.js";
import { takeUploads } from "./upload.js";

watchSession();
keepDraft();
sendForms();
refreshAsTyped();
follow();
takeUploads();

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !document.activeElement?.matches("input, textarea, select") && document.getElementById("q")) {
    event.preventDefault();
    document.getElementById("q")?.focus();
  }
});

// Only a secure page may write to the clipboard. On any other, a click selects the whole command.
document.documentElement.classList.toggle("copies", "clipboard" in navigator);
document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches(".copy")) return;
  await navigator.clipboard.writeText(target.previousElementSibling?.textContent ?? "");
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

// On a narrow screen, a drawing opens on its middle.
for (const drawing of document.querySelectorAll(".scroll")) drawing.scrollLeft = (drawing.scrollWidth - drawing.clientWidth) / 2;

// The server never sees the part of an address after #, so signing in would lose it.
const next = document.getElementById("next");
if (next instanceof HTMLInputElement && !next.value.includes("#")) {
  next.value += location.hash;
  document.getElementById("sign-on")?.setAttribute("href", `/auth/login?${new URLSearchParams({ next: next.value })}`);
}
