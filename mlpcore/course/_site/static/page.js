// A live page's entry point: its cells, and the status, Stop button and notices around them.

import { LiveCells } from "./cells.js";
import { cacheSite } from "./offline.js";
import { listRecords, listSources } from "./records.js";
import { createElement } from "./site.js";

const BUSY_DELAY_MS = 700; // Work that is shorter than this is not announced.
const CACHE_DELAY_MS = 2000;
const [status, stopButton, notices, offlineStatus] = ["status", "stop", "notices", "offline-status"].map((id) => document.getElementById(id));
const { page } = document.body.dataset, isLink = page === "explorer", isEmbedded = window !== top;

function showNotice(text, ...children) {
  if ([...notices.children].some((notice) => notice.firstChild.textContent === text)) return;
  notices.append(createElement("div", { className: "notice" }, text, ...children));
}

function showUpdateNotices(cells) {
  const outdated = cells.find((cell) => cell.isOutdated);
  if (outdated) {
    const onclick = () => outdated.element.scrollIntoView();
    showNotice("This lesson has a newer version of code that you edited. Yours is kept.", createElement("button", { onclick }, "Show me"));
  }
  const isOrphan = (record) => record.page === page && !cells.some(({ id }) => id === record.cellId);
  const sources = listRecords().filter(isOrphan).flatMap(listSources);
  if (!sources.length) return;
  const listings = sources.map((source) => createElement("pre", {}, source));
  showNotice("This lesson has a newer version, without some cells that you edited.",
    createElement("details", {}, createElement("summary", {}, "Your code from those cells"), ...listings));
}

// A link's settings are in the fragment, which the browser never sends to the server.
const live = new LiveCells(document.querySelector("main"), isLink ? { metadata: { link: location.hash.slice(1) } } : { page });
if (isLink) {
  live.cells[0].outputs.hasTracebacks = false;
  addEventListener("hashchange", () => location.reload());
}
document.body.classList.toggle("embedded", isEmbedded);
showUpdateNotices(live.cells);

let busyTimer = null, cacheTimer = null;
function showState() {
  const { state } = live;
  if (state === "busy") {
    busyTimer ??= setTimeout(() => setStatus("Python is running…", true), BUSY_DELAY_MS);
    return;
  }
  clearTimeout(busyTimer);
  busyTimer = null;
  setStatus(state === "starting" ? "Making the figures live…" : "", false);
  if (state === "idle" && !isEmbedded) cacheTimer ??= setTimeout(() => cacheSite((text) => { offlineStatus.textContent = text; }), CACHE_DELAY_MS);
}

function setStatus(text, canStop) {
  if (status.textContent === text) return; // This is called for each frame, and must not cause a layout.
  status.textContent = text;
  stopButton.hidden = !canStop;
}

live.addEventListener("activity", showState);
live.addEventListener("failure", ({ detail }) => {
  showNotice(detail, createElement("button", { onclick: () => location.reload() }, "Reload"));
  notices.scrollIntoView({ block: "nearest" });
});
showState();
stopButton.onclick = () => {
  live.stop();
  showState();
};
document.getElementById("download").onclick = async () => (await import("./download.js")).downloadWork();
addEventListener("click", ({ target }) => {
  if (!target.closest(".menu")) document.querySelector(".menu").open = false;
});
