// The outputs of one cell. The published ones stay until the first live one is ready to replace them.

import { createElement } from "./site.js";

const WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json";
const removeColours = (text) => text.replace(/\x1b\[[\d;]*m/g, "");

export class OutputArea {
  hasTracebacks = true;
  #element;
  #publishedNodes;
  #views = [];
  #isStale = false;
  #markdownIndex = 0;
  #queue = Promise.resolve();

  constructor(element) {
    this.#element = element;
    this.#publishedNodes = [...element.children];
  }

  showPublished() {
    this.#queue = Promise.resolve(); // It may be waiting for a widget of a kernel that has gone.
    this.#clear();
    this.#element.append(...this.#publishedNodes);
  }

  // Calls `execute(handleOutput)`, and resolves when its outputs are displayed.
  async capture(kernel, isPublishedSource, execute) {
    this.#isStale = true;
    this.#markdownIndex = isPublishedSource ? 0 : Infinity;
    this.#element.style.minHeight = `${this.#element.offsetHeight}px`; // The page must not jump meanwhile.
    await execute((kind, content) => {
      this.#queue = this.#queue.then(() => this.#addOutput(kernel, kind, content)).catch((error) => this.#addText(String(error), "error"));
    });
    await this.#queue;
    if (this.#isStale) this.#clear();
    setTimeout(() => { this.#element.style.minHeight = ""; }, this.#views.length ? 500 : 0);
  }

  #clear() {
    for (const view of this.#views.splice(0)) view.remove();
    this.#element.replaceChildren();
    this.#isStale = false;
  }

  #append(node) {
    if (this.#isStale) this.#clear();
    return this.#element.appendChild(node);
  }

  #addText(text, className) {
    const last = this.#element.lastElementChild;
    const canContinue = !this.#isStale && className.startsWith("stream") && last?.className === className;
    (canContinue ? last : this.#append(createElement("pre", { className }))).append(removeColours(text));
  }

  async #addOutput(kernel, kind, content) {
    if (kind === "clear_output") this.#isStale = true;
    if (kind === "stream") this.#addText(content.text, `stream ${content.name}`);
    if (kind === "error") this.#addText(this.hasTracebacks ? content.traceback.join("\n") : content.message, "error");
    if (kind !== "display") return;
    const { data } = content, alt = data["text/plain"] ?? "";
    const imageType = ["image/png", "image/jpeg"].find((type) => data[type]);
    // Markdown is converted when the site is built, so only a published cell has it as HTML.
    const markdown = (data["text/markdown"] ?? data["text/latex"]) && !data["text/html"]
      && this.#publishedNodes.filter((node) => node.matches(".markdown"))[this.#markdownIndex++];
    if (data[WIDGET_MIME_TYPE]) {
      const { view, attach } = await kernel.createView(data[WIDGET_MIME_TYPE].model_id);
      await attach(this.#append(createElement("div")));
      this.#views.push(view);
    } else if (imageType) this.#append(createElement("img", { src: `data:${imageType};base64,${data[imageType]}`, alt }));
    else if (data["image/svg+xml"]) this.#append(createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(data["image/svg+xml"])}`, alt }));
    else if (data["text/html"]) this.#append(createElement("div", { className: "html", innerHTML: data["text/html"] }));
    else if (markdown) this.#append(markdown);
    else this.#addText(data["text/markdown"] ?? alt, "result");
  }
}
