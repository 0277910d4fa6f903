"""Read the slides of a presentation, in Voila or on the exported site."""

WINDOW_SIZES = [{"width": 1280, "height": 720}, {"width": 1920, "height": 1080}]
# Independently of the slides' own fitting, this checks each line of text and each figure against the window.
READ_SLIDE_SCRIPT = """() => {
  const slide = document.querySelector(".mlp-slide:not([inert])");
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const findVisible = (selector) => [...slide.querySelectorAll(selector)].filter(isVisible);
  const bottom = document.querySelector(".mlp-navigation").getBoundingClientRect().top;
  const selector = "p, li, td, summary, h1, h2, h3, pre, mjx-math, math, canvas, img, .mlp-controls";
  const findClipped = () => findVisible(selector)
    .filter((element) => !element.closest("mjx-assistive-mml"))
    .filter((element) => {
      const box = element.getBoundingClientRect();
      const right = element.matches("pre") ? box.left + element.scrollWidth : box.right;
      return box.top < -1 || box.left < -1 || box.bottom > bottom + 1 || right > innerWidth + 1;
    }).map((element) => `${element.tagName} ${element.textContent.slice(0, 40)}`);
  const clipped = findClipped();
  for (const fold of findVisible("details:not([open])")) {
    fold.open = true;
    clipped.push(...findClipped());
    fold.open = false;
  }
  const [pageNumber, pageCount] = document.querySelector(".mlp-navigation output").value.split(" / ").map(Number);
  const blocks = findVisible(".mlp-block").filter((block) => block.offsetHeight);
  const getScale = (element, name) => Number(element.style.getPropertyValue(name) || 1);
  return {
    pageNumber,
    pageCount,
    clipped,
    scale: getScale(slide, "--slide-scale") * Math.min(1, ...blocks.map((block) => getScale(block, "--block-scale"))),
    text: blocks.map((block) => block.innerText).join("\\n").trim(),
    blockKinds: blocks.map((block) => block.querySelector("canvas, img") ? "figure"
      : block.querySelector(".mlp-question") ? "question"
      : block.firstElementChild?.className || block.firstElementChild?.localName),
    startsWithPrintedOutput: blocks[0]?.querySelector(".outputs pre") != null
      && !blocks[0].querySelector(".source, details"),
    errors: findVisible("mjx-merror, .math-core-error, .error, [role=alert]:not(:empty)")
      .map((element) => element.textContent),
    figureWidths: findVisible("canvas").map((canvas) => canvas.clientWidth / innerWidth),
  };
}"""
WAIT_FOR_LAYOUT_SCRIPT = """async () => {
  do {
    await document.fonts.ready;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  } while (document.querySelector(".mlp-stage").ariaBusy !== "false");
}"""


def read_page(page):
    """Return the visible slide's number, layout and text. Figure widths are fractions of the window's width."""
    return page.evaluate(READ_SLIDE_SCRIPT)


def wait_for_layout(page):
    page.evaluate(WAIT_FOR_LAYOUT_SCRIPT)


def read_all_pages(page, size):
    """Return the state of each slide, with all its fragments, in a window of `size`."""
    page.set_viewport_size(size)
    wait_for_layout(page)
    states = []
    for number in range(1, read_page(page)["pageCount"] + 1):
        page.evaluate(
            "hash => new Promise((onhashchange) => { Object.assign(window, { onhashchange }).location.hash = hash; })",
            f"{number}.999",
        )
        states.append(read_page(page))
    return states
