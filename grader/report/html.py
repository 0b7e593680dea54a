"""Renders HTML pages. Each page is one file that makes no network request."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from grader.report import messages
from grader.report.model import PartReport, Report
from grader.text import escape_control_characters
lazy from grader.report.highlighting import tokenize_lines
lazy from grader.report.locations import assign_marked_lines

MAX_PAGE_BYTES = 300_000
#: The limits on the length of each string and tuple, tried in turn while a page is too large.
_TRUNCATION_LENGTHS = (4000, 2000, 1000, 500, 250, 125, 62)

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
REPORT_SCRIPT = (_TEMPLATE_DIRECTORY / "slider.js").read_text(encoding="utf-8")
REPORT_SCRIPT_HASH = b64encode(hashlib.sha256(REPORT_SCRIPT.encode()).digest()).decode()
#: A report page may use only its inline styles and its one script.
_CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{REPORT_SCRIPT_HASH}'"
)
_PLACEHOLDER = "\0"

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["messages"] = messages
TEMPLATES.filters["printable"] = escape_control_characters


class RenderedFigure(NamedTuple):
    """One figure's finished HTML, with its anchor `name` and the part that it shows."""

    part: str
    name: str
    html: bytes
    shows_mistake: bool


def render_template(template: str, **values: object) -> bytes:
    """Return the template file named `template`, rendered with `values`, as UTF-8."""
    return TEMPLATES.get_template(template).render(values).encode(errors="replace")


@cache
def _render_page_layout() -> list[bytes]:
    """Return the constant HTML before the title, between title and body, and after the body."""
    layout = render_template(
        "report.html",
        script=REPORT_SCRIPT,
        policy=_CONTENT_SECURITY_POLICY,
        placeholder=_PLACEHOLDER,
    )
    return layout.split(_PLACEHOLDER.encode())


@cache
def _load_macros() -> Any:
    return TEMPLATES.get_template("report_macros.html").module


def _render_section_frame(part: PartReport, figure_name: str | None) -> tuple[str, str]:
    """Return the HTML before and after the code listings of a part's section."""
    macros = _load_macros()
    return macros.render_section_start(part), macros.render_section_end(part, figure_name)


_render_cached_section_frame = lru_cache(maxsize=256)(_render_section_frame)


def _render_listings(report: Report, part: PartReport) -> Iterator[str]:
    """Yield the part's listings. One that has a marked line is highlighted."""
    macros, listings = _load_macros(), report.code.get(part.name, ())
    if part.error or part.locations:
        assignments = assign_marked_lines(part, listings)
    else:
        assignments = [(listing, {}) for listing in listings]
    for listing, marked_lines in assignments:
        if marked_lines:
            lines = tokenize_lines(listing.text, report.language)
            yield macros.render_marked_listing(listing, lines, marked_lines)
        else:
            yield macros.render_listing(listing, is_open=part.status != "passed")


def _render_sections(report: Report, figure_names: Mapping[str, str]) -> Iterator[str]:
    for part in messages.get_visible_parts(report):
        # A part with an example holds a dict, and so cannot be a cache key.
        render = _render_cached_section_frame if part.example is None else _render_section_frame
        start, end = render(part, figure_names.get(part.name))
        yield start
        yield from _render_listings(report, part)
        yield end
    if not report.selected_part:
        yield from map(_load_macros().render_written_section, report.written)


def _render_page(report: Report, figure_names: Mapping[str, str], figures_html: bytes) -> bytes:
    """Join the student's HTML with the layout and figures, which are already encoded and cached."""
    macros = _load_macros()
    before_title, before_body, after_body = _render_page_layout()
    title = macros.render_title(report).encode(errors="replace")
    sections = [macros.render_header(report), *_render_sections(report, figure_names)]
    body = "".join(sections).encode(errors="replace")
    footer = macros.render_footer(report).encode(errors="replace")
    return b"".join([before_title, title, before_body, body, figures_html, footer, after_body])


def _truncate_fields(value: Any, max_length: int) -> Any:
    """Return a copy of `value` with every nested string and tuple cut to `max_length`."""
    if isinstance(value, str):
        return value if len(value) <= max_length else value[:max_length] + " ..."
    if isinstance(value, tuple):
        return tuple(_truncate_fields(item, max_length) for item in value[:max_length])
    if isinstance(value, dict):
        return {name: _truncate_fields(item, max_length) for name, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **_truncate_fields(vars(value), max_length))
    return value


def extract_report_body(page: bytes) -> Markup:
    """Return the content of a page from `render_report_html`, for use in another layout."""
    _, before_body, after_body = _render_page_layout()
    return Markup(page.partition(before_body)[2].removesuffix(after_body).decode())


def render_report_html(report: Report, figures: Sequence[RenderedFigure]) -> bytes:
    """Return the report's page, with its text truncated if it would reach `MAX_PAGE_BYTES`."""
    # Reversed, so that each part links to the first figure that shows its mistake.
    figure_names = {each.part: each.name for each in reversed(figures) if each.shows_mistake}
    figures_html = b"".join(figure.html for figure in figures)
    page = _render_page(report, figure_names, figures_html)
    for max_length in _TRUNCATION_LENGTHS:
        if len(page) < MAX_PAGE_BYTES:
            break
        page = _render_page(_truncate_fields(report, max_length), figure_names, figures_html)
    return page
