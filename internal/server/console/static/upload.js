// @ts-check
// Holds the files that were chosen or dropped on the upload page. They are sent for each preview, and again to be saved.
import { refresh, showInstead } from "./live.js";
import { unreachable } from "./page.js";

/** @typedef {{path: string, file: Blob}} Chosen */

/** @type {Chosen[]} */
let chosen = [];

// These are the server's limits. A browser would report its refusal of a large body as a broken connection.
const maxBytes = 24 << 20;
const maxFiles = 10_000;
const tooLarge = "An upload is at most 24 MiB and 10,000 files. Upload less at once, or use skillgraph import.";
/** Finds the folders that are large, and that an import skips. */
const bulky = /^(.*?\/(?:\.git|node_modules|\.venv|__pycache__))\//;

/** @param {Chosen[]} files */
function fits(files) {
  return files.length <= maxFiles && files.reduce((sum, { file }) => sum + file.size, 0) <= maxBytes;
}

/** Puts one empty file in place of each bulky folder, so that the preview still says that it is skipped. @param {Chosen[]} files */
function withoutBulk(files) {
  const folders = new Set(files.flatMap(({ path }) => bulky.exec(path)?.[1] ?? []));
  const standIns = [...folders].map((folder) => ({ path: `${folder}/skipped`, file: new Blob() }));
  return [...files.filter(({ path }) => !bulky.test(path)), ...standIns];
}

/** Returns the fields and the files of a form, or why they cannot be sent. @param {HTMLFormElement} form @param {HTMLElement | null} [submitter] */
export function filesOf(form, submitter) {
  const data = new FormData(form, submitter);
  if (form.id !== "upload") return fits(data.getAll("file").map((file) => ({ path: "", file: /** @type {File} */ (file) }))) ? data : tooLarge;
  data.delete("file");
  for (const { path, file } of chosen) data.append("file", file, path);
  return fits(chosen) ? data : tooLarge;
}

/** Takes the old preview away first, so that its button cannot save what it does not show. @param {string} text */
function showWaiting(text) {
  document.getElementById("live")?.replaceChildren(Object.assign(document.createElement("p"), { className: "muted", textContent: text }));
}

async function preview() {
  const body = filesOf(/** @type {HTMLFormElement} */ (document.getElementById("upload")));
  if (typeof body === "string") return showInstead(body);
  const focused = document.activeElement?.id;
  showWaiting("Reading…");
  if (!(await refresh("/upload", { method: "POST", body }))) showInstead(`${unreachable} Or a file has changed since you chose it: choose it again.`);
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus();
}

/** @param {Chosen[]} files */
function choose(files) {
  chosen = fits(files) ? files : withoutBulk(files);
  showWaiting(""); // which also drops a choice to force the earlier files
  return chosen.length > 0 ? preview() : showInstead("What you chose has no files in it.");
}

/** @param {FileSystemEntry} entry @returns {Promise<Chosen[]>} */
async function readEntry(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  let files = /** @type {Chosen[]} */ ([]);
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return files;
    files = files.concat(...(await Promise.all(some.map(readEntry))));
  }
}

/** @param {DataTransfer} dropped */
async function receive(dropped) {
  const entries = [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return choose([...dropped.files].map((file) => ({ path: file.name, file })));
  showWaiting("Reading…");
  try {
    await choose((await Promise.all(entries.map(readEntry))).flat());
  } catch {
    showInstead("The browser could not read all of that. Zip it, and drop the zip.");
  }
}

export function takeUploads() {
  if (!document.getElementById("upload")) return;
  document.addEventListener("change", ({ target }) => {
    const field = /** @type {HTMLInputElement} */ (target);
    if (field.type === "file") {
      choose([...(field.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      field.value = ""; // so that the same can be chosen again
    } else if (field.name !== "note" && chosen.length > 0) preview();
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.getElementById("drop")?.classList.toggle("over", type === "dragover");
      if (type === "drop") receive(event.dataTransfer);
    });
  }
}
