// The slides' entry point: navigation and the address. __init__.py joins the scripts of this directory into one module.

const STEP_OFFSETS = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, " ": 1, PageUp: -1, ArrowLeft: -1, ArrowUp: -1 };
const LAYOUT_DELAY_MS = 100;

const container = document.querySelector(".mlp-slides"), isDeck = container.hasAttribute("data-deck");
const blocks = createBlocks([...container.querySelectorAll(".mlp-cell")], isDeck);
const stage = createElement("div", { className: "mlp-stage" });
const sectionLabel = createElement("span"), counter = createElement("output");
let slides = [], notesWindow, layoutTimer;
let position = { index: 0, step: 0 };
// The first block of the slide that the user went to. Until there is one, the address decides, because a
// lesson's pages change while its formulas and figures load.
let anchorBlock;

// The address is "#SLIDE", "#SLIDE.STEP" or the id of a heading.
function readAddress() {
  const [, number, step = 0] = location.hash.match(/^#(\d+)(?:\.(\d+))?$/) ?? [];
  if (number) return { index: number - 1, step: Number(step) };
  const isTarget = ({ id }) => location.hash === new URL(`#${id}`, location).hash;
  return { index: slides.findIndex(({ content }) => [...content.querySelectorAll(":is(h1, h2, h3)[id]")].some(isTarget)), step: 0 };
}

function showPosition(requested) {
  const index = Math.min(Math.max(requested.index, 0), slides.length - 1), slide = slides[index];
  position = { index, step: Math.min(requested.step, slide.steps.length - 1) };
  for (const other of slides) other.element.inert = other !== slide;
  for (const [step, stepBlocks] of slide.steps.entries()) for (const block of stepBlocks) block.inert = step > position.step;
  sectionLabel.textContent = slide.sectionTitle;
  counter.textContent = `${index + 1} / ${slides.length}`;
  if (notesWindow && !notesWindow.closed) updateNotesWindow(notesWindow, slides, index, position.step);
}

function goToSlide(index, step = 0) {
  if (document.fullscreenElement?.matches(".mlp-explorer")) document.exitFullscreen();
  document.activeElement.blur();
  document.body.classList.remove("mlp-blank");
  showPosition({ index, step });
  anchorBlock = slides[position.index].blocks[0];
  history.replaceState(null, "", `#${position.index + 1}${position.step ? `.${position.step}` : ""}`);
}

function moveBySteps(offset) {
  const { index } = position, step = position.step + offset;
  if (slides[index].steps[step]) goToSlide(index, step);
  else if (slides[index + offset]) goToSlide(index + offset, offset > 0 ? 0 : Infinity);
}

function moveBySections(offset) {
  let index = position.index + offset;
  while (slides[index] && !slides[index].startsSection) index += offset;
  goToSlide(index);
}

// Moving a block would take the focus from its controls, so slides whose blocks are the same are kept.
function arrangeSlides(groups) {
  const hasBlocks = (slide, group) => slide.blocks[0] === group[0] && slide.blocks.length === group.length;
  const previousSlides = slides;
  slides = groups.map((group) => previousSlides.find((slide) => hasBlocks(slide, group)) ?? createSlide(group));
  for (const slide of previousSlides) if (!slides.includes(slide)) slide.element.remove();
  for (const [index, slide] of slides.entries()) {
    if (!slide.element.isConnected) stage.insertBefore(slide.element, stage.children[index] ?? null);
    const heading = slide.content.querySelector(".mlp-block:not(.mlp-omitted) > :is(h1, h2, h3)");
    slide.element.dataset.number = index + 1;
    slide.title = heading ? readTitle(heading) : "";
    slide.startsSection = heading?.matches("h1, h2") ?? false;
    slide.sectionTitle = slide.startsSection ? slide.title : slides[index - 1]?.sectionTitle ?? "";
  }
}

function layOutSlides() {
  if (!stage.offsetHeight) return; // Voila shows the page when its theme has loaded.
  for (const { element } of slides) element.style.removeProperty("--slide-scale");
  blocks.forEach(fitWidth);
  if (!isDeck) arrangeSlides(paginateLessonBlocks(blocks, slides[0].content.clientHeight));
  slides.forEach(fitHeight);
  if (notesWindow && !notesWindow.closed) copyStyles(notesWindow);
  const anchorIndex = slides.findIndex((slide) => slide.blocks.includes(anchorBlock));
  showPosition(anchorBlock ? { ...position, index: anchorIndex } : readAddress());
  stage.ariaBusy = "false";
}

function scheduleLayout() {
  stage.ariaBusy = "true";
  clearTimeout(layoutTimer);
  layoutTimer = setTimeout(layOutSlides, LAYOUT_DELAY_MS);
}

const openContents = (firstDigit) => showContents(slides, position.index, goToSlide, firstDigit);
const toggleBlankScreen = () => document.body.classList.toggle("mlp-blank");
const toggleFullScreen = () => document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
const KEY_COMMANDS = { c: openContents, g: openContents, n: openNotesWindow, f: toggleFullScreen, b: toggleBlankScreen, ".": toggleBlankScreen };

// Returns what a key does, or nothing if the focused element needs it. A clicker's Page keys always turn the page.
function findKeyCommand({ key, shiftKey, target, view }) {
  const isPageKey = key.startsWith("Page");
  if (!isPageKey && (target.isContentEditable || target.matches("input:not([type=checkbox]), textarea, select"))) return;
  const isInUse = target.closest(".mlp-explorer") || (key === " " && target.matches(":is(button, summary):focus-visible"));
  if (isPageKey || !isInUse) {
    if (STEP_OFFSETS[key]) return () => (shiftKey ? moveBySections : moveBySteps)(STEP_OFFSETS[key]);
    if (key === "Home" || key === "End") return () => goToSlide(key === "Home" ? 0 : Infinity);
  }
  if (/^[1-9]$/.test(key) && view === window) return () => openContents(key);
  return KEY_COMMANDS[key.toLowerCase()];
}

function handleKeyDown(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const dialog = document.querySelector(".mlp-contents[open]");
  if (dialog && !event.key.startsWith("Page")) return;
  const command = findKeyCommand(event);
  if (!command) return;
  dialog?.close();
  event.preventDefault();
  event.stopPropagation(); // A focused slider would otherwise handle Page Up and Page Down too.
  command();
}

function createNavigationBar() {
  const createButton = (label, command) => createElement("button", { onclick: () => command() }, label);
  const errorList = document.querySelector(".mlp-errors") ?? "";
  return createElement("nav", { className: "mlp-navigation" }, sectionLabel, errorList,
    createButton("Contents", openContents), createButton("Notes", openNotesWindow), createButton("Print", print),
    createButton("‹ Back", () => moveBySteps(-1)), counter, createButton("Next ›", () => moveBySteps(1)));
}

container.append(stage);
arrangeSlides(isDeck && blocks.length ? groupDeckBlocks(blocks) : [blocks]);
showPosition(readAddress());
document.body.append(createNavigationBar());
addEventListener("keydown", handleKeyDown, { capture: true });
addEventListener("hashchange", () => {
  const { index, step } = readAddress();
  goToSlide(index, step);
});
addEventListener(NOTES_EVENT, ({ detail: view }) => {
  if (view === notesWindow) return;
  notesWindow = view;
  view.onkeydown = handleKeyDown;
  copyStyles(view);
  showPosition(position);
});
// Formulas, fonts and figures load one by one, and each changes the size of a block.
const resizeObserver = new ResizeObserver(scheduleLayout);
for (const element of [stage, ...blocks]) resizeObserver.observe(element);
