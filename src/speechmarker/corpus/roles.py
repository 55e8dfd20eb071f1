"""Which of a sheet's columns is which."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from speechmarker.config import ROLES, USUAL_COVARIATES, Corpus
from speechmarker.corpus.layouts import read_layout
from speechmarker.corpus.sheet import Sheet, name_key
from speechmarker.corpus.sheet_files import read_sheet
from speechmarker.errors import Problems, suggestion

# Overlooking one of these would change the study without a word.
_COSTLY_TO_MISS = ("split", "exclude", "transcript", "channel", "participant", "start", "end", "segmentation")
_ALSO_WRITTEN = {"start": ("start_s", "start_time", "begin", "onset"), "end": ("end_s", "end_time", "offset")}


@dataclass(frozen=True)
class Columns:
    """A sheet, with its own name for each role that it has (`target` among them) and for each covariate."""

    sheet: Sheet
    roles: dict[str, str]
    covariates: dict[str, str]
    ignored: frozenset[str]

    def text(self, role: str) -> list[str]:
        return self.sheet.text(self.roles.get(role))

    @property
    def others(self) -> list[str]:
        taken = {*self.roles.values(), *self.covariates.values(), *self.ignored}
        return [name for name in self.sheet.cells if name not in taken]


def read_columns(path: Path | None, corpus: Corpus) -> Columns:
    """Of the file at `path`, or else of the corpus's layout."""
    covariates = dict.fromkeys([*(corpus.covariates or ()), *USUAL_COVARIATES])
    wanted = {name: corpus.columns.get(name, name) for name in (*ROLES, *covariates)}
    if path:
        sheet = read_sheet(path.expanduser(), [corpus.target, *wanted.values()], worksheet=corpus.sheet)
    else:
        sheet = read_layout(corpus.layout or "", (corpus.root or Path()).expanduser(), corpus.paths)
    sheet.decimal = corpus.decimal
    ignored = frozenset(filter(None, map(sheet.find, corpus.ignore)))
    target = sheet.find(corpus.columns.get(corpus.target, corpus.target))
    renamed = {sheet.find(name) for name in corpus.columns.values()}
    found = {
        name: column
        for name, spelling in wanted.items()
        if (column := sheet.find(spelling))
        and column not in ignored
        and (name in corpus.columns or name in covariates or column not in renamed)
    }
    roles = {role: found[role] for role in ROLES if role in found} | ({"target": target} if target else {})
    described = {name: found[name] for name in covariates if found.get(name) not in (None, target)}
    return Columns(sheet, roles, described, ignored)


def check_columns(columns: Columns, corpus: Corpus, problems: Problems) -> None:
    """Every column that the config names must exist, and none that matters may be misspelt."""
    sheet = columns.sheet
    named = {corpus.columns.get(corpus.target, corpus.target): "corpus.target"}
    named |= {corpus.columns.get(name, name): "corpus.covariates" for name in corpus.covariates or ()}
    named |= {corpus.columns.get(name, name): "corpus.only" for name in corpus.only}
    named |= {name: f"corpus.columns.{role}" for role, name in corpus.columns.items()}
    for name, key in named.items():
        if not sheet.find(name):
            problems.append(f"{sheet.path}: has no column '{name}', which is {key}. {suggestion(name, sheet.cells)}")
    absent = [role for role in _COSTLY_TO_MISS if role not in columns.roles]
    if not corpus.has_recordings:
        absent = [role for role in absent if role in ("split", "exclude")]
    spellings = {spelling: role for role in absent for spelling in (role, *_ALSO_WRITTEN.get(role, ()))}
    confirmed = set(map(sheet.find, corpus.confirmed_features))
    for name in columns.others:
        for near in difflib.get_close_matches(name_key(name), spellings, n=1, cutoff=0.87):
            if name not in confirmed:
                problems.append(
                    f"{sheet.path}: is the column '{name}' meant as '{spellings[near]}'? If so, add "
                    f"`{spellings[near]}: {name}` to corpus.columns. If not, add it to corpus.ignore."
                )
