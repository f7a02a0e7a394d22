// @ts-check
// Every page works without this file. It adds results as you type, and updates as the registry changes.

let latest = new AbortController();

/**
 * Replaces the page's live part with that of a fresh copy, and returns the copy's content digest.
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function refresh(url, options) {
  latest.abort();
  latest = new AbortController();
  try {
    const response = await fetch(url, { ...options, signal: latest.signal });
    const copy = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = copy.getElementById("live");
    if (!fresh) return undefined;
    const focused = document.activeElement?.id;
    document.getElementById("live")?.replaceWith(fresh);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    return copy.body.dataset.digest;
  } catch {
    return undefined; // a newer request took over, or the server is away
  }
}

/** @param {HTMLFormElement} form */
function refreshAsTyped(form) {
  let timer = 0;
  form.addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    if (form.method === "get" && target instanceof HTMLSelectElement) return form.submit(); // another collection has another subscription
    timer = window.setTimeout(() => {
      const fields = new URLSearchParams(/** @type {any} */ (new FormData(form)));
      if (form.method === "post") {
        fields.set("preview", "1");
        refresh(form.action, { method: "POST", body: fields });
      } else {
        history.replaceState(null, "", fields.get("q") || fields.get("collection") ? `/?${fields}` : "/");
        refresh(location.href);
      }
    }, 150);
  });
}

/** Asks before leaving a form with unsaved text. @param {HTMLFormElement} form */
function guard(form) {
  let dirty = form.dataset.guard === "dirty";
  form.addEventListener("input", () => (dirty = true));
  form.addEventListener("submit", () => (dirty = false));
  form.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
  window.addEventListener("beforeunload", (event) => dirty && event.preventDefault());
}

/** @param {string} id @param {string} text */
function show(id, text) {
  const element = document.getElementById(id);
  if (element) element.dataset.state = element.textContent = text;
}

/** @param {{version: string, contentDigest: string}} change */
async function onChange(change, retries = 2) {
  show("version", change.version);
  if (change.contentDigest === document.body.dataset.digest || !document.querySelector("[data-follow]")) return;
  const digest = await refresh(location.href);
  if (digest) document.body.dataset.digest = digest;
  // The replica that answered may be a moment behind the one that told us.
  if (digest && digest !== change.contentDigest && retries > 0) setTimeout(onChange, 500, change, retries - 1);
}

function subscribe(pause = 500) {
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + "/graphql", "graphql-transport-ws");
  const query = "subscription($scope: Scope) { skillsChanged(includeReferences: true, scope: $scope) { version contentDigest } }";
  const { collection } = document.body.dataset;
  const variables = { scope: collection ? { collections: [collection], commons: false, private: false, required: false } : null };
  socket.onopen = () => socket.send(JSON.stringify({ type: "connection_init" }));
  socket.onmessage = (event) => {
    const { type, payload } = JSON.parse(event.data);
    if (type === "connection_ack") socket.send(JSON.stringify({ type: "subscribe", id: "1", payload: { query, variables } }));
    if (type === "error") show("connection", "Not live");
    if (type !== "next") return;
    pause = 500;
    show("connection", "Live");
    onChange(payload.data.skillsChanged);
  };
  socket.onclose = ({ code }) => {
    const tokenEnded = code === 4403;
    show("connection", tokenEnded ? "Signed out" : "Reconnecting");
    if (!tokenEnded) setTimeout(subscribe, pause * (1 + Math.random()), Math.min(2 * pause, 10_000));
  };
}

for (const form of Array.from(document.forms)) {
  if ("refresh" in form.dataset) refreshAsTyped(form);
  if ("guard" in form.dataset) guard(form);
}
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !document.activeElement?.matches("input, textarea") && document.getElementById("q")) {
    event.preventDefault();
    document.getElementById("q")?.focus();
  }
});
if (document.body.dataset.digest) subscribe();
