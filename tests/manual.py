"""The manual's pages, and the examples in them."""

import re

from sounds import CHECKOUT

MANUAL = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def examples(language):
    return [block for page in MANUAL for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)]
