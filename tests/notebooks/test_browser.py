import shutil
from pathlib import Path

import pytest

pytest.importorskip(
    "playwright", reason="Playwright is not installed, so there is no browser to drive"
)
from lab_browser import CHROMIUM, command, jupyterlab  # noqa: E402
from playwright.sync_api import expect  # noqa: E402

LECTURE = Path(__file__).parents[2] / "lectures" / "01_latents.ipynb"


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")
def test_run_a_lecture_move_a_slider_and_present(tmp_path):
    shutil.copy(LECTURE, tmp_path)
    with jupyterlab(tmp_path) as open_notebook:
        page = open_notebook(LECTURE.name)
        command(page, "notebook:run-all-cells")
        figure, handle = page.locator("img.widget-image"), page.locator(".noUi-handle").first

        def move_slider():
            before = figure.get_attribute("src")
            handle.press("ArrowRight")
            expect(figure).not_to_have_attribute("src", before, timeout=30_000)

        figure.scroll_into_view_if_needed()
        move_slider()
        assert not page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count()

        figure.click()
        command(page, "deck:start")
        expect(page.locator("body")).to_have_attribute("data-jp-deck-mode", "presenting")
        expect(figure).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".jp-Notebook h1")).not_to_be_in_viewport()
        move_slider()
