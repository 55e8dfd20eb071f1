"""Write the reference pages that come from the code: `python scripts/write_reference.py`."""

import inspect
import json
import re
from dataclasses import MISSING, fields
from pathlib import Path

from pydantic import BaseModel

from speechmarker.config import Analysis, Config
from speechmarker.features.extractor import Context
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.selection.registry import METHODS

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by scripts/write_reference.py. Edit the source, then run that. -->\n"


def table(titles, rows):
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines) + "\n"


def shown(value):
    if isinstance(value, list) and value and isinstance(value[0], BaseModel):
        value = [each.label for each in value]
    return "" if value is None else "`" + json.dumps(value).replace('"', "") + "`"


def keys(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from keys(field.annotation, f"{prefix}{name}.")
        else:
            yield f"`{prefix}{name}`", shown(field.default), field.description
    if model is Config:
        yield from keys(Analysis, "analyses.<name>.")


def options(owner, fixed):
    """Each option with its default, and what the class or one of its bases says of it."""
    documented = " \n".join(
        inspect.cleandoc(base.__doc__ or "") for base in owner.__mro__ if "speechmarker" in base.__module__
    )
    for field in fields(owner):
        if field.name not in fixed:
            about = re.search(rf"^{field.name} : (.*(?:\n    .*)*)", documented, re.M)
            default = field.default_factory() if field.default is MISSING else field.default
            yield f"`{field.name}`", shown(default), " ".join(about[1].split()) if about else ""


def summary(owner):
    return " ".join(inspect.getdoc(owner).partition("\nParameters\n")[0].split())


def config_page():
    parts = [
        "# Config reference\n",
        NOTICE,
        "Only `corpus` is required, with `recordings`, `layout` or `table`. Paths start from the study's folder.\n"
        "`snakemake --config seed=1` overrides a key, and `--configfile other.yaml` replaces the file.\n",
        table(["Key", "Default", "Meaning"], keys(Config)),
        "## Options of feature sets\n",
        "Write them as `{name: pause, source: words}`.\n",
    ]
    for name, entry in FEATURE_SETS.items():
        if rows := list(options(entry.load(), {"context"})):
            parts += [f"### {name}\n", table(["Option", "Default", "Meaning"], rows)]
    parts += [
        "## Selection methods\n",
        "Write options as `{method: ddr, steps: 30000}`. They are also the parameters of the class in\n"
        "`speechmarker.selection`. Every method has `max_hours` (24), past which it refuses to start. Those that\n"
        "draw at random have `random_state`, and the neural ones `device`; a study sets both.\n",
    ]
    for name, entry in METHODS.items():
        parts += [f"### {name}\n", f"`{entry.class_name}`. {summary(entry.load())}\n"]
        if rows := list(options(entry.load(), {"n_features", "target", "max_hours", "random_state", "device"})):
            parts.append(table(["Option", "Default", "Meaning"], rows))
    return "\n".join(parts)


def columns_page():
    parts = ["# Columns of the interpretable sets\n", NOTICE]
    for name, entry in FEATURE_SETS.items():
        if entry.interpretable:
            by_language = {language: entry.load()(Context(language)).columns() for language in entry.languages}
            first = by_language[entry.languages[0]]
            for language, columns in by_language.items():
                if columns is first or columns != first:
                    heading = name if all(each == first for each in by_language.values()) else f"{name}, {language}"
                    rows = [(f"`{column.name}`", column.description, column.unit) for column in columns]
                    parts += [f"## {heading}\n", table(["Column", "Meaning", "Unit"], rows)]
    return "\n".join(parts)


PAGES = {"config.md": config_page, "columns.md": columns_page}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), encoding="utf-8")
