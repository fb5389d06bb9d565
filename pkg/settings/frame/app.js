"use strict";
const page = document.body.dataset;

for (const block of document.querySelectorAll("pre.copy")) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: page.copy });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(block);
    // Over plain HTTP, as most homes are, there is no clipboard API.
    const copied = await navigator.clipboard?.writeText(block.textContent).then(() => true, () => false);
    if (copied || document.execCommand("copy")) button.textContent = page.copied;
  });
  block.after(button);
}

let edited = false;
document.addEventListener("input", () => (edited = true));

async function watch() {
  const response = await fetch("status?page=" + page.here).catch(() => null);
  // Each request with a dead sign-in counts towards Home Assistant's IP ban.
  if (response?.status === 401 || response?.status === 403) {
    document.getElementById("expired").hidden = false;
    return;
  }
  const status = response?.ok && (await response.json().catch(() => null));
  if (status && status.fingerprint !== page.watch && !edited) {
    location.replace(page.here);
    return;
  }
  const bar = document.querySelector("progress");
  if (status && bar) bar.value = status.percent;
  setTimeout(watch, 1500);
}
if (page.watch) setTimeout(watch, 500);
