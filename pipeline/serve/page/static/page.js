// Every view works without this. It adds search as you type, keys, and copying.

const PAUSE = 120; // milliseconds after a key, before searching
const main = document.querySelector("main");
const search = document.querySelector("#search");
const box = search.elements.q;
const say = (words) => (document.querySelector("#said").textContent = words);

let timer, pending;
let shownAddress = location.pathname + location.search;

async function showResults() {
  pending?.abort();
  pending = new AbortController();
  const fields = [...new FormData(search)].filter(([, value]) => value);
  const address = `${new URL(search.action).pathname}?${new URLSearchParams(fields)}`;
  let page;
  try {
    const response = await fetch(address, { signal: pending.signal });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch (error) {
    if (error.name !== "AbortError") tellClosed();
    return;
  }
  const [before, after] = [document, page].map((each) => each.querySelector("#results"));
  if (!after) return location.assign(address); // which says what is wrong
  // The filters stay in place, since one of them may have the focus.
  if (before) before.replaceWith(after);
  else main.replaceChildren(...page.querySelector("main").childNodes);
  for (const list of page.querySelectorAll("datalist")) {
    const shown = document.getElementById(list.id);
    if (!shown.isEqualNode(list)) shown.replaceWith(list);
  }
  history[before ? "replaceState" : "pushState"](null, "", address);
  shownAddress = address;
  document.title = page.title;
  box.placeholder = page.querySelector("#search").elements.q.placeholder;
  document.querySelector(".top [aria-current]")?.removeAttribute("aria-current");
  scrollTo(0, 0);
  say(after.dataset.summary);
}

function tellClosed() {
  const notice = document.querySelector("#closed") ?? document.createElement("div");
  Object.assign(notice, { id: "closed", className: "notice bad", role: "alert" });
  notice.textContent = "This page was closed. Run palace-keeper browse again.";
  main.prepend(notice);
}

function move(step) {
  const items = [...main.querySelectorAll("[data-item]")];
  const at = items.findIndex((item) => item.contains(document.activeElement));
  const inView = items.find((item) => item.getBoundingClientRect().top >= 0);
  const next = at < 0 ? inView : items[at + step];
  if (!next) return step < 0 && box.focus();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: next.matches("article") ? "start" : "nearest" });
}

function actionFor({ key, target }) {
  const down = () => move(1);
  const up = () => move(-1);
  if (target === box) return { ArrowDown: down, Escape: () => box.blur() }[key];
  if (target.matches("input, select, textarea")) return undefined;
  const arrows = target.matches("a[data-item]") ? { ArrowDown: down, ArrowUp: up } : {};
  return {
    "/": () => (box.focus(), box.select()),
    "[": () => main.querySelector("[rel=prev]")?.click(),
    "]": () => main.querySelector("[rel=next]")?.click(),
    j: down,
    k: up,
    ...arrows,
  }[key];
}

// A hit's exchange can be many screens long.
addEventListener("load", () => {
  const isReturning = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const mark = main.querySelector("article:target mark");
  if (!mark || isReturning) return;
  const room = (mark.closest(".long") ?? document.documentElement).clientHeight;
  const depth = mark.getBoundingClientRect().top - mark.closest("article").getBoundingClientRect().top;
  if (depth > 0.7 * room) mark.scrollIntoView({ block: "center" });
});

addEventListener("input", ({ target }) => {
  if (target.form !== search) return;
  clearTimeout(timer);
  timer = setTimeout(showResults, PAUSE);
});

addEventListener("popstate", () => {
  if (location.pathname + location.search !== shownAddress) location.reload();
});

addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  const action = isPlain && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("submit", (event) => {
  const button = event.submitter;
  if (event.target === search) {
    event.preventDefault();
    clearTimeout(timer);
    showResults();
  } else if (button?.dataset.busy) {
    const label = button.textContent;
    Object.assign(button, { textContent: button.dataset.busy, disabled: true });
    const restore = () => Object.assign(button, { textContent: label, disabled: false });
    addEventListener("pagehide", restore, { once: true });
  }
});

addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = "Copied";
  say("Copied");
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
