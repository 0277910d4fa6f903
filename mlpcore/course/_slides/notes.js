// The lecturer's second window: this slide, what comes next, the notes and a timer.
// It holds copies of the slides, so it needs no second connection to the kernel.

const NOTES_EVENT = "mlp-notes-window";
const NOTES_PAGE = `<!doctype html><title>Notes</title><body class="mlp-notes-view">
  <header><b></b><button title="Restart the timer"></button><time></time></header>
  <figure></figure><figure></figure><article></article>`;

// Runs in the notes window, where it outlives a reload of the presentation.
function runNotesWindow(eventName) {
  const timer = document.querySelector("button"), clock = document.querySelector("time");
  let startTime = Date.now();
  timer.onclick = () => {
    startTime = Date.now();
    timer.blur();
  };
  setInterval(() => {
    const seconds = Math.floor((Date.now() - startTime) / 1000);
    timer.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    clock.textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
    opener?.dispatchEvent(new CustomEvent(eventName, { detail: window }));
  }, 500);
}

function openNotesWindow() {
  const view = open("", "mlp-notes", "popup,width=1200,height=720");
  if (view && !view.document.querySelector("article")) {
    view.document.write(NOTES_PAGE);
    view.document.close();
    view.document.body.append(createElement("script", {}, `(${runNotesWindow})("${NOTES_EVENT}")`));
  }
  view?.focus();
}

function copyStyles(view) {
  // MathJax adds its rules through the CSS object model, so they are not in its element's text.
  const copies = [...document.styleSheets].map(({ href, ownerNode }) => href
    ? createElement("link", { rel: "stylesheet", href })
    : createElement("style", {}, [...ownerNode.sheet.cssRules].map((rule) => rule.cssText).join("\n")));
  view.document.head.replaceChildren(createElement("title", {}, `Notes: ${document.title}`), ...copies);
}

// Returns a copy of `slide` as it is at `step`, with a still in place of each explorer.
function copySlide(slide, step) {
  const copy = slide.element.cloneNode(true), canvases = slide.element.querySelectorAll(".mlp-explorer canvas");
  for (const [index, canvas] of [...copy.querySelectorAll(".mlp-explorer canvas")].entries()) {
    canvas.getContext("2d").drawImage(canvases[index], 0, 0);
    canvas.closest(".mlp-explorer").replaceChildren(canvas);
  }
  const shownCount = slide.steps.slice(0, step + 1).flat().length;
  for (const [index, block] of [...copy.firstChild.children].entries()) block.inert = index >= shownCount;
  for (const fold of copy.querySelectorAll("details")) fold.name = "";
  copy.style.setProperty("--font-size", getComputedStyle(slide.element).getPropertyValue("--font-size"));
  copy.inert = false;
  return copy;
}

function updateNotesWindow(view, slides, index, step) {
  const [current, next] = view.document.querySelectorAll("body > figure"), slide = slides[index];
  const [nextSlide, nextStep] = step + 1 < slide.steps.length ? [slide, step + 1] : [slides[index + 1], 0];
  const createCaption = (text) => createElement("figcaption", {}, text);
  view.document.querySelector("header b").textContent = `${index + 1} / ${slides.length} · ${slide.sectionTitle}`;
  current.replaceChildren(createCaption("Now"), copySlide(slide, step));
  next.replaceChildren(...nextSlide ? [createCaption("Next"), copySlide(nextSlide, nextStep)] : [createCaption("End")]);
  const notes = [...slide.notes.children].map((block) => block.cloneNode(true));
  view.document.querySelector("body > article").replaceChildren(...notes.length ? notes : ["This slide has no notes."]);
}
