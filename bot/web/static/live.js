// Keeps the page up to date while it is in view. Without this script, a reload does the same.

const parts = (page) => [...page.querySelectorAll("[data-live]")];
// What the server last sent is compared, since the reader changes the page by opening its details.
const sent = new Map(parts(document).map((part) => [part.id, part.innerHTML]));
const log = document.getElementById("log");

async function get(path, query) {
  // The page's own address may hold a password, which fetch refuses.
  const url = new URL(path, location.origin);
  url.search = new URLSearchParams(query);
  const reply = await fetch(url, { signal: AbortSignal.timeout(30_000) });
  if (!reply.ok) throw new Error(reply.statusText);
  return reply;
}

function isInUse(part) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(part, true);
}

async function refresh() {
  const reply = await get(location.pathname, `${location.search}&refresh`);
  for (const fresh of parts(new DOMParser().parseFromString(await reply.text(), "text/html"))) {
    const part = document.getElementById(fresh.id);
    if (sent.get(part.id) === fresh.innerHTML || isInUse(part)) continue;
    sent.set(part.id, fresh.innerHTML);
    const opened = [...part.querySelectorAll("details[open]")].map((details) => details.id);
    const focused = part.querySelector("a:focus")?.href;
    part.replaceChildren(...fresh.childNodes);
    for (const details of part.querySelectorAll("details")) details.open = opened.includes(details.id);
    [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
}

async function follow() {
  const reply = await get(log.dataset.source, { after: log.dataset.end });
  const text = await reply.text();
  log.dataset.end = reply.headers.get("Log-End");
  if (!text) return;
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  log.append(text);
  if (atEnd) log.scrollTop = log.scrollHeight;
}

if (log) log.scrollTop = log.scrollHeight;
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, log ? 1000 : 2000));
  if (document.hidden) continue;
  const results = await Promise.allSettled([refresh(), log && follow()]);
  document.getElementById("stale").hidden = results.every((result) => result.status === "fulfilled");
}
