"""Every lesson and lab as a reading page, in WebAssembly, on a phone's screen."""

import pytest

from mlpcore.course._manifest import NOTEBOOK_NAMES

# Decks are not reading pages, and have their own test.
PAGE_NAMES = [name for name in NOTEBOOK_NAMES if not name.startswith("teaching/lectures/")]
PHONE = {"width": 390, "height": 844}
# Operates the first usable control of each explorer, and returns the class names and error of each that failed.
OPERATE_EXPLORERS = """async () => {
  const failures = [];
  const waitUntil = async (predicate) => {
    for (let i = 0; i < 3000 && !predicate(); i++) await new Promise((resolve) => setTimeout(resolve, 10));
    return predicate();
  };
  for (const container of document.querySelectorAll(".mlp-explorer")) {
    await waitUntil(() => container.querySelector("canvas[data-frame]"));
    const canvas = container.querySelector("canvas"), previousFrame = canvas.dataset.frame;
    const selector = ".mlp-control-step, .noUi-handle, select:has(option + option), [type=checkbox], .widget-button";
    const control = [...container.querySelectorAll(selector)].find(
      (element) => element.offsetParent && !element.matches(".mlp-control-play"));
    if (control?.matches(".noUi-handle")) {
      const key = control.ariaValueNow === control.ariaValueMax ? "ArrowLeft" : "ArrowRight";
      control.dispatchEvent(new KeyboardEvent("keydown", { key }));
    } else if (control?.matches("select")) {
      control.selectedIndex = (control.selectedIndex + 1) % control.length;
      control.dispatchEvent(new Event("change", { bubbles: true }));
    } else control?.click();
    const hasAnswered = !control || await waitUntil(() => canvas.dataset.frame !== previousFrame);
    const error = hasAnswered ? container.querySelector("[role=alert]").textContent : "no frame";
    if (error) failures.push([container.className, error]);
  }
  return failures;
}"""
# `main` clips what overflows it, so its own scroll width shows content that would be cut off.
MEASURE_OVERFLOW = """() => Math.max(
  document.documentElement.scrollWidth, document.querySelector("main").scrollWidth) - innerWidth"""


@pytest.mark.parametrize("name", ["index.ipynb", *PAGE_NAMES])
def test_page_runs_every_cell_and_answers_controls(visit, course_url, name):
    visitor = visit(course_url, viewport=PHONE)
    page = visitor.open_page(name.replace(".ipynb", ".html"))
    assert page.locator(".math-core-error").all_text_contents() == []
    assert page.locator(".mlp-question :text-matches('^(Right|Not quite)[.]$'):visible").count() == 0
    if page.locator(".cell").count():
        visitor.run_all_cells()
    assert page.locator(".outputs :is(.error, .stderr), .notice").all_text_contents() == []
    assert page.locator(".outputs > img").count() == 0, "an explorer is still a stored image"
    assert page.evaluate(OPERATE_EXPLORERS) == []
    assert page.evaluate(MEASURE_OVERFLOW) <= 0
    assert visitor.script_errors == []
