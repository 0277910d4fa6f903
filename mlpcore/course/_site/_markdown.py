"""Markdown as HTML, with formulas as MathML and an anchor on each heading."""

import re
from html import escape, unescape
from typing import Any

from math_core import LatexToMathML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

# A formula that cannot be converted is shown as its source, marked as an error.
_CONVERTER = LatexToMathML(continue_on_error=True, allow_unreliable_rendering=True, fancy_error=False)
PUNCTUATED_FORMULA_PATTERN = re.compile(r"<math>(?:(?!</math>).)*</math>[.,;:?)]+")
SCRIPTED_BRACKET_PATTERN = re.compile(r"(<msub>|<msup>|<msubsup>)(<mo [^>]*minsize[^>]*>[^<]*</mo>)")
TAG_PATTERN = re.compile(r"\\tag\{([^{}]*)\}")


def convert_formula(tex: str, is_block: bool) -> str:
    """Return `tex` as MathML, in an element that scrolls if the formula is wider than the page."""
    if not is_block:
        mathml = _convert_to_mathml(tex, is_block)
        # A browser cannot break a formula across lines.
        return f'<span class="long-formula">{mathml}</span>' if len(strip_tags(mathml)) > 16 else mathml
    tags = TAG_PATTERN.findall(tex)
    has_one_tag = len(tags) == 1
    tex = TAG_PATTERN.sub("", tex) if has_one_tag else tex
    number = f'<span class="equation-number">({escape(tags[0])})</span>' if has_one_tag else ""
    mathml = _convert_to_mathml(tex, is_block)
    return f'<span class="equation"><span class="formula">{mathml}</span>{number}</span>'


def _convert_to_mathml(tex: str, is_block: bool) -> str:
    mathml = _CONVERTER.convert_with_local_state(re.sub(r"\\cr\b", r"\\\\", tex), displaystyle=is_block)
    # Only some browsers draw <menclose>, so the stylesheet draws the box.
    mathml = re.sub(r'<menclose notation="box">(.*?)</menclose>', r'<mrow class="boxed">\1</mrow>', mathml)
    # Chromium lowers a bracket of fixed size that has a script, as in \bigr)_j, unless it is in a row of its own.
    return SCRIPTED_BRACKET_PATTERN.sub(r"\1<mrow>\2<mn></mn></mrow>", mathml)


def strip_tags(html: str) -> str:
    """Return the text of `html`."""
    return unescape(re.sub(r"<[^>]*>", "", html))


class PageRenderer(IPythonRenderer):
    """Renders one page's Markdown. `headings` collects the level, id and HTML of each heading."""

    def __init__(self, **options: Any) -> None:
        super().__init__(escape=False, embed_images=True, **options)
        self.headings: list[tuple[int, str, str]] = []

    def render_markdown(self, source: str, attachments: dict[str, Any] | None = None) -> str:
        self.attachments = attachments or {}
        html = MarkdownWithMath(renderer=self).render(source)
        # Markdown does not convert the inside of an HTML block, in which a question's options are.
        html = re.sub(r"(<summary[^>]*>)(.*?)(?=</summary>)", self._render_summary, html)
        html = PUNCTUATED_FORMULA_PATTERN.sub(r'<span class="unbroken">\g<0></span>', html)
        return re.sub(r"<table>.*?</table>", r'<div class="table">\g<0></div>', html, flags=re.S)

    def _render_summary(self, match: re.Match[str]) -> str:
        html = MarkdownWithMath(renderer=self).render(f"\u200b{match[2]}").strip()  # No block starts here.
        return match[1] + html.removeprefix("<p>\u200b").removesuffix("</p>")

    # nbconvert would pass each fragment through a parser that closes its open tags, such as <details>.

    def block_html(self, html: str) -> str:
        return html + "\n"

    def inline_html(self, html: str) -> str:
        return html

    def inline_math(self, body: str) -> str:
        return convert_formula(body, is_block=False)

    def block_math(self, body: str) -> str:
        return convert_formula(body, is_block=True)

    def latex_environment(self, name: str, body: str) -> str:
        return convert_formula(rf"\begin{{{name}}}{body}\end{{{name}}}", is_block=True)

    def heading(self, text: str, level: int, **_: Any) -> str:
        anchor = strip_tags(text).strip().replace(" ", "-")  # as in Jupyter, so that notebooks' links work
        while any(anchor == other for _, other, _ in self.headings):
            anchor += "-"
        self.headings.append((level, anchor, text))
        link = f'<a class="anchor" href="#{escape(anchor)}" aria-label="Link to this section"></a>'
        return f'<h{level} id="{escape(anchor)}">{text}{link}</h{level}>\n'
