// A code editor: a transparent textarea over the highlighted text.

import { loadScript } from "./kernel.js";
import { createElement } from "./site.js";

const INDENT = "    ";
let prismLoaded;

export class Editor {
  #pre;
  #textarea;

  constructor(container, source, handleInput, handleRun) {
    this.#pre = Object.assign(container.querySelector("pre"), { ariaHidden: "true" });
    this.#textarea = createElement("textarea", {
      value: source, rows: 1, wrap: "off", spellcheck: false, autocapitalize: "off", autocomplete: "off",
      ariaLabel: "Python code. Shift+Enter runs it. Escape, then Tab, leaves it.",
      oninput: () => {
        this.#highlight();
        handleInput(this.#textarea.value);
      },
    });
    this.#textarea.setAttribute("autocorrect", "off");
    let isTabCaptured = false; // Tab indents only after a click or another key, so that it can also pass through the page.
    this.#textarea.onpointerdown = () => { isTabCaptured = true; };
    this.#textarea.onblur = () => { isTabCaptured = false; };
    this.#textarea.onkeydown = (event) => {
      if (event.key !== "Tab" && event.key !== "Shift") isTabCaptured = event.key !== "Escape";
      if (event.isComposing || !(event.key === "Enter" || (event.key === "Tab" && isTabCaptured))) return;
      event.preventDefault();
      if (event.key === "Tab") this.#indentLines(event.shiftKey);
      else if (event.shiftKey || event.ctrlKey || event.metaKey) handleRun();
      else this.#breakLine();
    };
    container.append(createElement("div", { className: "editor" }, this.#pre, this.#textarea));
  }

  setSource(source) {
    if (source === this.#textarea.value) return;
    this.#textarea.value = source;
    this.#highlight();
  }

  #highlight() {
    const text = `${this.#textarea.value}\n`;
    if (window.Prism?.languages?.python) this.#pre.innerHTML = Prism.highlight(text, Prism.languages.python);
    else {
      this.#pre.textContent = text;
      window.Prism ??= { manual: true };
      (prismLoaded ??= loadScript("prism.js")).then(() => this.#highlight());
    }
  }

  #getLineStart() {
    return this.#textarea.value.slice(0, this.#textarea.selectionStart).lastIndexOf("\n") + 1;
  }

  // Unlike setRangeText, execCommand keeps the undo history.
  #breakLine() {
    const line = this.#textarea.value.slice(this.#getLineStart(), this.#textarea.selectionStart);
    document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
  }

  #indentLines(isOutdent) {
    const { value, selectionStart, selectionEnd } = this.#textarea, start = this.#getLineStart();
    const text = value.slice(start, selectionEnd).replace(isOutdent ? /^ {1,4}/gm : /^/gm, isOutdent ? "" : INDENT);
    if (text === value.slice(start, selectionEnd)) return;
    this.#textarea.selectionStart = start;
    document.execCommand(text ? "insertText" : "delete", false, text);
    if (selectionStart !== selectionEnd) this.#textarea.selectionStart = start;
  }
}
