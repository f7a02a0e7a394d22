// @ts-check
// Takes one person's text off every tab when they sign out, or when someone else signs in.

const channel = new BroadcastChannel("skillgraph");

function leave() {
  sessionStorage.clear();
  document.body.replaceChildren();
  location.replace("/");
}

export function announceSignOut() {
  channel.postMessage(null);
  leave();
}

export function watchSession() {
  const { user } = document.body.dataset;
  // GraphiQL kept its history here in earlier releases.
  for (const key of Object.keys(localStorage)) if (key.startsWith("graphiql:")) localStorage.removeItem(key);
  // Back may bring a page out of the browser's memory.
  window.addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  let owner = user;
  channel.onmessage = ({ data }) => {
    if (data === null || (owner && data !== owner)) return leave();
    owner ??= data;
  };
  if (!user) return;
  channel.postMessage(user);
  if (sessionStorage.getItem("user") !== user) sessionStorage.clear();
  sessionStorage.setItem("user", user);
}
