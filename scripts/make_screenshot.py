"""Writes the README's images, which are screenshots of report pages. Needs Chromium.

docs/report-page.png has a sample's diagnosis beside its descent figure. docs/centroid-paths.png has
a figure of ex7, for its reference solution.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from grader.figures.render import render_report_page
from grader.grading.grader import Grader
from grader.grading.spec import GradingSpec

ROOT = Path(__file__).parent.parent


def render_submission_page(exercise_name: str, submission_path: Path) -> str:
    """Grade `submission_path` for the bundled exercise `exercise_name`, and return its HTML."""
    with Grader(GradingSpec(ROOT, exercise_name, localization="full")) as grader:
        report = grader.grade_path(submission_path, for_page=True)
        return render_report_page(report, grader.key).decode()


descent_html = render_submission_page("ex1", ROOT / "submissions/octave-sequential-update")
centroids_html = render_submission_page("ex7", ROOT / "reference/ex7/python")

with sync_playwright() as playwright:
    names = ("chromium", "chromium-browser", "chromium-headless-shell")
    executable = next(filter(None, map(shutil.which, names)), None)
    page = playwright.chromium.launch(executable_path=executable).new_page()
    page.set_viewport_size({"width": 1400, "height": 400})
    page.set_content(descent_html)
    page.add_style_tag(path=Path(__file__).with_name("screenshot.css"))
    page.screenshot(path=ROOT / "docs" / "report-page.png", full_page=True)

    page.set_viewport_size({"width": 700, "height": 400})
    page.set_content(centroids_html)
    panel = page.locator(".panel", has_text="The paths of the centroids")
    panel.evaluate("element => element.style.cssText = 'padding: 1rem; border: 0'")
    panel.screenshot(path=ROOT / "docs" / "centroid-paths.png")
