// Adds a bar to JupyterLite, with a way back to the course, a download of all work, and the offer of a newer lesson.

import { cacheSite } from "./offline.js";
import { ROOT_URL, createElement } from "./site.js";

const POLL_INTERVAL_MS = 100;
const CACHE_DELAY_MS = 15_000; // Python starts first.
const STYLE = `
  #mlpcore-bar { position: fixed; inset: auto 0 0; z-index: 10; display: flex; flex-wrap: wrap; gap: 2px 18px; padding: 5px 12px;
    font: 13px/1.5 system-ui, sans-serif; color: var(--jp-ui-font-color1); background: var(--jp-layout-color1); border-top: 1px solid var(--jp-border-color2); }
  #mlpcore-bar :is(a, button) { padding: 0; font: inherit; color: var(--jp-content-link-color); background: none; border: 0; cursor: pointer; }
  #mlpcore-bar p { flex-basis: 100%; margin: 0; padding-left: 8px; font-size: 15px; border-left: 4px solid #e08700; }
  #mlpcore-bar p:empty { display: none; }
  body > #main { bottom: var(--mlpcore-bar-height) !important; height: auto !important; }`;

while (!window.jupyterapp) await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
const app = window.jupyterapp;
await app.restored;

async function downloadWork() {
  await app.shell.currentWidget?.context?.save();
  await (await import("./download.js")).downloadWork();
}

// Saves the student's notebook under a new name, and then reverts this one to the published version.
async function replaceWithPublished(context, published) {
  const { contents } = app.serviceManager, date = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
  const copyPath = context.path.replace(/\.ipynb$/, `_mine_${date}.ipynb`);
  await contents.save(copyPath, { type: "notebook", format: "json", content: context.model.toJSON() });
  await contents.save(context.path, { type: "notebook", format: "json", content: published });
  await context.revert();
  const href = new URL(`lite/notebooks/index.html?path=${encodeURIComponent(copyPath)}`, ROOT_URL);
  updateNotice.replaceChildren("This is the new version. Yours is in ", createElement("a", { href, target: "_blank" }, copyPath), ".");
}

async function checkVersion() {
  const context = app.shell.currentWidget?.context;
  updateNotice.replaceChildren();
  await context?.ready;
  const version = context?.model.getMetadata?.("mlpcore_version");
  if (!version) return;
  const response = await fetch(new URL(`lite/files/${context.path}`, ROOT_URL), { cache: "no-cache" });
  const published = await response.json().catch(() => null);
  if (!published || published.metadata.mlpcore_version === version || context !== app.shell.currentWidget?.context) return;
  const onclick = () => replaceWithPublished(context, published);
  updateNotice.replaceChildren("This lesson has a newer version. ", createElement("button", { onclick }, "Get it, and keep mine as a copy"));
}

const updateNotice = createElement("p", { role: "status" }), offlineStatus = createElement("span");
const bar = createElement("div", { id: "mlpcore-bar" },
  updateNotice,
  createElement("p", {}, navigator.serviceWorker ? "" : "Code here cannot read or keep your files, because that needs HTTPS or localhost, outside a private window."),
  createElement("a", { href: new URL("index.html", ROOT_URL) }, "Course home"),
  createElement("button", { onclick: downloadWork }, "Download all my work"),
  offlineStatus);
document.body.append(createElement("style", {}, STYLE), bar);
new ResizeObserver(() => {
  document.body.style.setProperty("--mlpcore-bar-height", `${bar.offsetHeight}px`);
  app.shell.update();
}).observe(bar);
app.shell.currentChanged?.connect(checkVersion);
checkVersion();
setTimeout(() => cacheSite((text) => { offlineStatus.textContent = text; }), CACHE_DELAY_MS);
