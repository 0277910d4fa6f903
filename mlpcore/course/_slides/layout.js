// Assigns blocks to slides, and scales a slide's text down if it would be cut off.
// A block is a cell of a deck, or a paragraph, formula, table, listing or output of a lesson.
// Every slide is always laid out, though only one is visible, so that it can be measured and printed.

const FIGURE_SELECTOR = ".mlp-explorer, .jp-RenderedImage, .jp-RenderedSVG, .outputs > img";
const MAX_TABLE_ROW_COUNT = 10; // on a page of a lesson
const MIN_SCALE = 0.3;
const SCALE_STEP = 0.04;
// Pagination minimises a cost, in which a page that is almost empty costs 1.
const OVERFLOW_COST = 8; // for each page height by which a page is too tall
const BREAK_COSTS = { afterHeading: 100, beforeOutput: 100, beforeFormula: 1.5, beforeCode: 1, afterFormula: 0.2 };

function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

const isHeading = (block) => block.querySelector(":scope > :is(h1, h2, h3, h4)") !== null;
const isSectionHeading = (block) => block.querySelector(":scope > :is(h1, h2)") !== null;
const isFigure = (block) => block.querySelector(FIGURE_SELECTOR) !== null;
const isFormula = (block) => block.querySelector(":scope > p")?.firstChild?.matches?.("mjx-container[display]") ?? false;
const isNotes = (block) => block.dataset.slideType === "notes";

// Returns a long table as several, each with its header. Any other element is returned alone.
function splitTable(element) {
  const rows = [...element.tBodies?.[0]?.rows ?? []], count = Math.ceil(rows.length / MAX_TABLE_ROW_COUNT);
  if (count < 2 || !element.tHead) return [element];
  const getBoundary = (index) => Math.round(index * rows.length / count);
  return Array.from({ length: count }, (_, index) => createElement("table", {}, element.tHead.cloneNode(true),
    createElement("tbody", {}, ...rows.slice(getBoundary(index), getBoundary(index + 1)))));
}

// Returns the blocks of all the cells that are not skipped. In a deck, a cell with no type continues the notes before it.
function createBlocks(cells, isDeck) {
  let previousType = "";
  return cells.filter((cell) => cell.dataset.slideType !== "skip").flatMap((cell) => {
    const slideType = previousType = cell.dataset.slideType || (isDeck && previousType === "notes" ? "notes" : "");
    const groups = isDeck ? [[...cell.childNodes]] : [...cell.children].flatMap(splitTable).map((child) => [child]);
    return groups.map((nodes, index) => {
      const block = createElement("div", { className: cell.className }, ...nodes); // Voila finds formulas by a class.
      block.classList.replace("mlp-cell", "mlp-block");
      block.dataset.slideType = slideType;
      if (index) block.dataset.isContinuation = "true";
      return block;
    });
  });
}

// Returns the largest result of `measure()`, with each fold in `element` open in turn. Only one can be open.
function measureWithOpenFolds(element, measure) {
  const folds = [...element.querySelectorAll("details")], openFolds = folds.filter((fold) => fold.open);
  let largest = measure();
  for (const fold of folds) {
    fold.name = "mlp-fold";
    fold.open = true;
    largest = Math.max(largest, measure());
    fold.open = false;
  }
  for (const fold of openFolds) fold.open = true;
  return largest;
}

function groupDeckBlocks(blocks) {
  const groups = [];
  for (const block of blocks) {
    if (!groups.length || block.dataset.slideType.endsWith("slide")) groups.push([]);
    groups.at(-1).push(block);
  }
  return groups;
}

function getBreakCost(previous, next) {
  if (isHeading(previous)) return BREAK_COSTS.afterHeading;
  if (next.dataset.isContinuation && next.querySelector(":scope > .outputs")) return BREAK_COSTS.beforeOutput;
  if (isFormula(next) || previous.textContent.trimEnd().endsWith(":")) return BREAK_COSTS.beforeFormula;
  if (next.querySelector(":scope > :is(.source, .highlight, table, ul, ol)")) return BREAK_COSTS.beforeCode;
  return isFormula(previous) ? BREAK_COSTS.afterFormula : 0;
}

// Each section starts a page, and a figure shares its page only with headings. Returns an array of blocks for each page.
function paginateLessonBlocks(allBlocks, pageHeight) {
  const shownBlocks = allBlocks.filter((block) => !isNotes(block) && block.offsetHeight);
  // A section that held only exercises has nothing under its heading.
  const isEmptySection = (block, next) => isHeading(block) && !block.querySelector("h1") && (!next || isSectionHeading(next));
  const blocks = shownBlocks.filter((block, index) => !isEmptySection(block, shownBlocks[index + 1]));
  const items = blocks.map((block, index) => ({
    height: isFigure(block) ? 0 : measureWithOpenFolds(block, () => block.offsetHeight) / pageHeight,
    breakCost: index ? getBreakCost(blocks[index - 1], block) : 0,
    // The text after a question may give its answer away.
    endsPage: isFigure(block) || block.querySelector(".mlp-question") !== null,
    isFigure: isFigure(block), isHeading: isHeading(block), startsSection: isSectionHeading(block),
  }));
  const best = [{ cost: 0, pages: [] }]; // best[n] paginates the first n blocks.
  for (let end = 1; end <= items.length; end++) {
    const endsInFigure = items[end - 1].isFigure;
    let height = 0;
    for (let start = end - 1; start >= 0; start--) {
      const item = items[start];
      if (start < end - 1 && (item.endsPage || (endsInFigure && !item.isHeading))) break;
      height += item.height;
      const pageCost = endsInFigure ? 0 : height > 1 ? OVERFLOW_COST * (height - 1) : (1 - height) ** 2;
      const cost = best[start].cost + item.breakCost + pageCost;
      if (!(best[end]?.cost <= cost)) best[end] = { cost, pages: [...best[start].pages, blocks.slice(start, end)] };
      if (item.startsSection) break;
    }
  }
  // Notes and outputs that are still empty stay after the block that precedes them.
  const { pages } = best.at(-1), groups = [[]];
  for (const block of allBlocks) {
    block.classList.toggle("mlp-omitted", shownBlocks.includes(block) && !blocks.includes(block));
    if (block === pages[groups.length]?.[0]) groups.push([]);
    groups.at(-1).push(block);
  }
  return groups;
}

function readTitle(heading) {
  const copy = heading.cloneNode(true);
  for (const element of copy.querySelectorAll(".anchor-link, .anchor")) element.remove();
  return copy.textContent.trim();
}

// Moves `blocks` into a new slide. `steps` holds the blocks that each key press reveals, starting with none pressed.
function createSlide(blocks) {
  const content = createElement("div", { className: "mlp-content" }, ...blocks.filter((block) => !isNotes(block)));
  const notes = createElement("aside", { className: "mlp-notes" }, ...blocks.filter(isNotes));
  const steps = [[]];
  for (const block of content.children) {
    if (block.dataset.slideType === "fragment" && steps[0].length) steps.push([]);
    steps.at(-1).push(block);
  }
  return { blocks, content, notes, steps, element: createElement("section", { className: "mlp-slide" }, content, notes) };
}

// Sets the CSS property `name` of `element` to the largest scale at which `isTooLarge()` is false.
function shrinkToFit(element, name, isTooLarge) {
  for (let scale = 1; scale >= MIN_SCALE; scale -= SCALE_STEP) {
    element.style.setProperty(name, scale.toFixed(2));
    if (!isTooLarge()) break;
  }
}

function fitWidth(block) {
  if (isFigure(block)) block.style.removeProperty("--block-scale");
  else shrinkToFit(block, "--block-scale", () => block.scrollWidth > block.clientWidth + 1);
}

function fitHeight({ element, content }) {
  // scrollHeight would include the invisible copy of each formula that MathJax adds for screen readers.
  const blocks = [...content.querySelectorAll(":scope > :not(.mlp-omitted)")];
  const measureBottom = () => Math.max(...blocks.map((block) => block.offsetTop + block.offsetHeight));
  shrinkToFit(element, "--slide-scale", () => measureWithOpenFolds(content, measureBottom) > content.clientHeight + 1);
}
