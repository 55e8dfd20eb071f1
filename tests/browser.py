"""Opening a page in a real browser."""

import base64
import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def check_in_a_browser(path, drawn):
    """No error, no request, nothing cut off on a laptop or on paper, and `drawn` is text in a figure."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=program, args=_QUIET).new_page(), []
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.on("dialog", events.append)
        page.on(
            "request", lambda request: request.url.startswith(("data:", path.as_uri())) or events.append(request.url)
        )
        page.goto(path.as_uri())
        for media, width in (("screen", 1_280), ("print", 760)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        images = page.evaluate("[...document.images].map(image => [image.naturalWidth, image.src])")
        assert events == []
        assert page.locator("script").count() == 0
    assert len(images) >= 6
    assert all(width > 100 for width, _ in images)
    assert any(drawn in base64.b64decode(source.partition(",")[2]).decode() for _, source in images)
