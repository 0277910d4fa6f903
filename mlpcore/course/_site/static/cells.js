// Makes the code cells that _cells.py renders live. Any page can use it: `new LiveCells(container, { page })`.

import { Editor } from "./editor.js";
import { Kernel } from "./kernel.js";
import { OutputArea } from "./outputs.js";
import { readRecord, updateRecord } from "./records.js";
import { createElement } from "./site.js";

const LOOKAHEAD = "900px"; // A cell is run when it comes this near to the window.

class Cell {
  hasRun = false;
  #owner;
  #editor;
  #revisions = createElement("div", { className: "revisions" });

  constructor(element, owner) {
    this.element = element;
    this.id = element.dataset.cellId;
    this.publishedSource = element.dataset.source;
    this.outputs = new OutputArea(element.querySelector(".outputs"));
    this.#owner = owner;
    this.record = owner.page ? readRecord(owner.page, this.id) : {};
    const container = element.querySelector(".source");
    if (!container) return;
    const onclick = () => owner.runCell(this);
    this.#editor = new Editor(container, this.publishedSource, (source) => this.#saveSource(source), onclick);
    const button = createElement("button", { className: "run", title: "Shift+Enter", onclick }, "Run");
    container.after(createElement("div", { className: "actions" }, button), this.#revisions);
    this.#editor.setSource(this.source);
    this.#showRevisions();
  }

  get source() {
    return this.record.source ?? this.publishedSource;
  }

  get isEdited() {
    return this.source !== this.publishedSource;
  }

  get isOutdated() {
    return this.isEdited && this.record.original !== this.publishedSource;
  }

  update(changes) {
    Object.assign(this.record, changes);
    try {
      if (this.#owner.page) updateRecord(this.#owner.page, this.id, changes);
    } catch {
      this.#owner.reportFailure("This browser is not storing your work, so it will be lost when you leave this page.");
    }
    if (!("metadata" in changes)) this.#showRevisions();
  }

  #saveSource(source) {
    const original = this.isEdited ? this.record.original : this.publishedSource;
    this.update(source === this.publishedSource ? { source: undefined, original: undefined } : { source, original });
  }

  #restorePublished() {
    const earlierSources = [...new Set([...(this.record.earlierSources ?? []), this.source])];
    this.update({ earlierSources, source: undefined, original: undefined, isPaused: undefined });
    this.#editor.setSource(this.source);
    this.#owner.runCell(this);
  }

  #showRevisions() {
    const createNotice = (text) => createElement("p", { className: "notice" }, text);
    const label = this.isOutdated ? "Get the new version, and keep mine below" : "Start again, and keep mine below";
    this.#revisions.replaceChildren(...[
      this.isEdited && this.record.isPaused && createNotice("Python was stopped, so your code here has not been run. Press Run when it is ready."),
      this.isOutdated && createNotice("The course has a newer version of this cell than the one that you edited."),
      this.isEdited && createElement("button", { onclick: () => this.#restorePublished() }, label),
      ...(this.record.earlierSources ?? []).map((source) =>
        createElement("details", {}, createElement("summary", {}, "Your earlier code"), createElement("pre", {}, source))),
    ].filter(Boolean));
  }
}

// Emits "activity" when `state` may have changed, and "failure" with a message as its detail.
export class LiveCells extends EventTarget {
  #kernel;
  #metadata;
  #isStarting;
  #isDraining;
  #runningCell;
  #requestedCells = new Set();
  #lastReachedIndex = -1;

  // `page` names the place where edits and explorers' state are stored; without it nothing is stored.
  // `metadata` is added to each execute request.
  constructor(container, { page, metadata = {} }) {
    super();
    this.page = page;
    this.#metadata = metadata;
    this.cells = [...container.querySelectorAll(".cell[data-cell-id]")].map((element) => new Cell(element, this));
    const observer = new IntersectionObserver((entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) this.runThrough(target);
    }, { rootMargin: `1000000px 0px ${LOOKAHEAD}` });
    for (const { element } of this.cells) observer.observe(element);
    const darkTheme = matchMedia("screen and (prefers-color-scheme: dark)");
    (darkTheme.onchange = () => { document.body.dataset.jpThemeLight = !darkTheme.matches; })();
    this.#startKernel();
  }

  get state() {
    return this.#isStarting ? "starting" : this.#runningCell || this.#kernel.pendingCount ? "busy" : "idle";
  }

  // Runs, in order, each cell that has not run, as far as the one in `element`.
  runThrough(element) {
    this.#lastReachedIndex = Math.max(this.#lastReachedIndex, this.cells.findIndex((cell) => cell.element === element));
    this.#drainQueue();
  }

  runCell(cell) {
    cell.update({ isPaused: undefined });
    cell.element.dataset.state = "running";
    this.#requestedCells.add(cell);
    this.runThrough(cell.element);
  }

  // Restarts Python. The code that may have hung it is not run again until the student asks.
  stop() {
    const suspects = this.#runningCell?.isEdited && !this.#runningCell.record.isPaused ? [this.#runningCell] : this.cells;
    for (const cell of suspects.filter((cell) => cell.isEdited)) cell.update({ isPaused: true });
    this.#kernel.terminate();
    this.#requestedCells.clear();
    for (const cell of this.cells) {
      cell.hasRun = false;
      delete cell.element.dataset.state;
      cell.outputs.showPublished();
    }
    this.#startKernel();
  }

  reportFailure(detail) {
    this.dispatchEvent(new CustomEvent("failure", { detail }));
  }

  async #startKernel() {
    const saveMetadata = (cellId, value) => this.cells.find(({ id }) => id === cellId).update({ metadata: value ?? undefined });
    this.#isStarting = true;
    this.#isDraining = false;
    this.#runningCell = null;
    this.#kernel = new Kernel(saveMetadata);
    this.#kernel.addEventListener("activity", () => this.dispatchEvent(new Event("activity")));
    this.#kernel.addEventListener("failure", ({ detail }) => this.reportFailure(detail));
    await this.#kernel.ready;
    this.#isStarting = false;
    this.#drainQueue();
  }

  async #drainQueue() {
    if (this.#isStarting || this.#isDraining) return;
    this.#isDraining = true;
    const kernel = this.#kernel;
    const isDue = (cell, index) => this.#requestedCells.has(cell) || (!cell.hasRun && index <= this.#lastReachedIndex);
    while (kernel === this.#kernel && (this.#runningCell = this.cells.find(isDue))) await this.#execute(this.#runningCell, kernel);
    if (kernel === this.#kernel) this.#isDraining = false;
    this.dispatchEvent(new Event("activity"));
  }

  async #execute(cell, kernel) {
    // The published code stands in for paused code, so that later cells find the names that they need.
    const source = cell.record.isPaused ? cell.publishedSource : cell.source;
    const metadata = { ...this.#metadata, cellId: cell.id, isLivePage: true, mlpcore: cell.record.metadata };
    this.#requestedCells.delete(cell);
    cell.hasRun = true;
    cell.element.dataset.state = "running";
    await cell.outputs.capture(kernel, source === cell.publishedSource, (handleOutput) => kernel.execute(source, metadata, handleOutput));
    if (kernel === this.#kernel && !this.#requestedCells.has(cell)) cell.element.dataset.state = "done";
  }
}
