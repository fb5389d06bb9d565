"use strict";
const page = document.body.dataset;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const each = (selector, visit) => document.querySelectorAll(selector).forEach(visit);

function followTheme() {
  // A frame of another origin has no frameElement.
  const probe = window.frameElement && parent.getComputedStyle(frameElement).getPropertyValue("--primary-background-color").trim();
  if (!probe) return;
  const canvas = make("canvas").getContext("2d");
  canvas.fillStyle = probe;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  document.documentElement.dataset.theme = red + green + blue < 384 ? "dark" : "light";
}
followTheme();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => setTimeout(followTheme, 100));

// Standalone, a browser's proof holds under a path of its own. Unlike a cookie, this storage is for our port alone.
const nook = location.pathname.match(/\/b\/\w{26}\//)?.[0];
if (!document.getElementById("unproven")) {
  if (nook && page.here) localStorage.nook = nook;
} else if (nook) {
  if (nook === localStorage.nook) delete localStorage.nook;
} else if (localStorage.nook) {
  location.replace("." + localStorage.nook + location.pathname.split("/").pop() + location.search);
}

// A reload must not send the form again, and make another secret.
each("[data-once]", () => history.replaceState(null, "", page.here));
each("#onward", (link) => location.replace(link.href));
// Home Assistant's sign-in works only as the top page, so the way back to the panel goes along.
each("a[data-origin]", (link) => (link.search += "&" + new URLSearchParams({ origin: location.origin, panel: window.frameElement ? top.location.pathname : "" })));

each("pre.copy", (block) => {
  const button = make("button", { type: "button", textContent: page.copy, ariaLive: "polite" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(block);
    // Over plain HTTP, as most homes are, there is no clipboard API.
    const copied = await navigator.clipboard?.writeText(block.textContent).then(() => true, () => false);
    if (copied || document.execCommand("copy")) button.textContent = page.copied;
  });
  const row = make("div", { className: "copyable" });
  block.replaceWith(row);
  row.append(block, button);
});

each("button[data-sure]", (button) => {
  const { textContent, ariaLabel } = button;
  button.addEventListener("blur", () => Object.assign(button, { textContent, ariaLabel }));
  button.addEventListener("click", (event) => {
    if (button.textContent === button.dataset.sure) return;
    event.preventDefault();
    Object.assign(button, { textContent: button.dataset.sure, ariaLabel: null });
  });
});

// Each request with a dead sign-in counts towards Home Assistant's IP ban, so there is only one.
let expired = false;
async function ask(address) {
  const response = expired ? null : await fetch(address).catch(() => null);
  if (response?.status === 401 || response?.status === 403) {
    expired = true;
    document.getElementById("expired").hidden = false;
  }
  return response?.ok ? response : null;
}
const askJSON = async (address) => (await ask(address))?.json().catch(() => null);

each("input[data-find]", (input) => {
  const picks = make("div", { className: "picks", ariaLive: "polite" });
  input.parentElement.after(picks);
  const choose = (id) => {
    const list = input.form.elements[input.dataset.into];
    if (list) list.value = `${list.value.trim()}\n${id}`.trim();
    input.value = list ? "" : id;
    picks.replaceChildren();
    list ? input.focus() : input.form.requestSubmit();
  };
  const search = async () => {
    const q = input.value.trim();
    const found = q && (await askJSON("find?" + new URLSearchParams({ q, kind: input.dataset.find })));
    if (q !== input.value.trim()) return;
    picks.replaceChildren(...(found || []).map(({ id, name, area }) => {
      const button = make("button", { type: "button", textContent: name, onclick: () => choose(id) });
      button.append(make("small", { textContent: area ? `${id} · ${area}` : id }));
      return button;
    }));
    if (q && found?.length === 0) picks.append(make("p", { textContent: page.noMatch }));
  };
  let timer;
  input.addEventListener("input", () => (clearTimeout(timer), (timer = setTimeout(search, 150))));
  for (const part of [input, picks]) {
    part.addEventListener("keydown", (event) => {
      const stops = [input, ...picks.querySelectorAll("button")];
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === input && input.dataset.into ? 1 : 0 }[event.key];
      if (event.key === "Escape") {
        input.focus();
        picks.replaceChildren();
      } else if (step) {
        event.preventDefault();
        stops[stops.indexOf(event.target) + step]?.focus();
      }
    });
  }
});

let edited = false;
document.addEventListener("input", () => (edited = true));

// renew swaps the live part of the page, and leaves alone what is being read or typed.
async function renew(live) {
  const text = await (await ask(page.here))?.text().catch(() => null);
  if (!text) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const parts = [...(fresh.getElementById("live")?.children ?? [])];
  if (!parts.length) return location.replace(page.here);
  for (const old of [...live.children]) {
    if (!parts.some((part) => part.id === old.id && ("fixed" in part.dataset || part.isEqualNode(old)))) old.remove();
  }
  parts.forEach((part, i) => live.children[i]?.id === part.id || live.insertBefore(part, live.children[i] ?? null));
  document.getElementById("waiting").textContent = fresh.getElementById("waiting").textContent;
  page.watch = fresh.body.dataset.watch;
  // A request must not slide in under a finger that is about to approve another.
  steadyAt = Date.now() + 700;
}
let steadyAt = 0;
each("#live", (live) => live.addEventListener("submit", (event) => Date.now() < steadyAt && event.preventDefault()));

let unanswered = 0;
async function watch() {
  const status = !document.hidden && (await askJSON("status?page=" + page.here));
  unanswered = status === null || status === undefined ? unanswered + 1 : 0;
  document.getElementById("away").hidden = unanswered < 3 || expired;
  if (status && status.fingerprint !== page.watch) {
    const live = document.getElementById("live");
    if (live) await renew(live);
    else if (!edited) return location.replace(page.here);
  }
  const bar = document.querySelector("progress");
  if (status && bar) bar.value = status.percent;
  if (!expired) setTimeout(watch, 1500);
}
if (page.watch) setTimeout(watch, 500);
