import re

import pytest
from manual import MANUAL, examples
from ruamel.yaml import YAML
from sounds import CHECKOUT
from write_reference import DOCS, PAGES

from speechmarker.config import Config


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_pages_are_current(page):
    assert (DOCS / page).read_text(encoding="utf-8") == PAGES[page](), "Run scripts/write_reference.py"


def test_the_configs_in_the_manual_are_valid():
    configs = [Config.model_validate({"corpus": {"table": "t.csv"}} | YAML().load(block)) for block in examples("yaml")]
    assert len(configs) >= 3


def test_the_python_in_the_manual_runs(monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    names = {}
    for block in examples("python"):
        exec(block, names)
    assert names["selector"].get_support().sum() == 5
    assert len(names["table"]) == 80
    assert names["pitch"].between(50, 500).all()


def test_links_lead_somewhere():
    links = [page.parent / link for page in MANUAL for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
