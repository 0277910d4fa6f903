"""A lecture deck on the live site."""

from playwright.sync_api import expect

from mlpcore.course._manifest import NOTEBOOK_NAMES

from ..support.site_session import LIVE_CANVAS


def test_deck_turns_pages_and_goes_live(visit, course_url):
    name = next(name for name in NOTEBOOK_NAMES if name.startswith("teaching/lectures/"))
    visitor = visit(course_url)
    page = visitor.open_page(name.replace(".ipynb", ".html"))
    page.locator(LIVE_CANVAS).first.wait_for(state="attached")
    for _ in range(40):
        if page.locator(f"{LIVE_CANVAS}:visible").count():
            break
        page.keyboard.press("PageDown")
        page.wait_for_timeout(100)
    address = page.url
    assert "#" in address
    page.reload()
    page.locator(f"{LIVE_CANVAS}:visible").wait_for()
    expect(page).to_have_url(address)
    assert visitor.script_errors == []
