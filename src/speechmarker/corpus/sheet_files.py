"""Reading CSV, Excel and Parquet files. The header is the row that has the columns we are looking for."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from speechmarker.corpus.sheet import Sheet, cell_text, name_key
from speechmarker.errors import InputError, Problems, some_of
from speechmarker.files import check_readable, read_text

MOST_MEGABYTES = 1_000
# A file that is compressed can be small and still past this. The reader of workbooks has the same limit.
MOST_CELLS = 100_000_000
_HEADER_WITHIN_ROWS, _HEADER_WITHIN_CHARACTERS = 50, 2**23
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}

Row = tuple[int, Sequence[Any]]


def read_sheet(path: Path, expected: Collection[str], *, worksheet: str | None = None) -> Sheet:
    check_readable(path, MOST_MEGABYTES)
    keys = {name_key(name) for name in expected}
    if path.suffix.lower() in (".parquet", ".pq"):
        sheet = _read_parquet(path)
    elif path.suffix.lower() in _WORKBOOKS:
        sheet = _from_rows(path, _workbook_rows(path, keys, worksheet), keys)
    else:
        text = read_text(path, MOST_MEGABYTES)
        csv.field_size_limit(2**25)
        start = text[:_HEADER_WITHIN_CHARACTERS]
        separator = max(",;\t|", key=lambda candidate: _best_header(_sample(path, start, candidate), keys)[0])
        sheet = _from_rows(path, list(_text_rows(path, text, separator)), keys)
        sheet.separator = separator
    if not sheet.row_numbers:
        raise InputError(f"{path}: has no rows of data. Add a header, then a row for each recording.")
    return sheet


def _sample(path: Path, text: str, separator: str) -> list[Row]:
    rows = []
    with suppress(InputError):
        for row in islice(_text_rows(path, text, separator), _HEADER_WITHIN_ROWS):
            rows.append(row)
    return rows


def _text_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := list(map(str.strip, cells))):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{path}, row {line}: a quotation mark is out of place ({error}). Put "..." round the whole cell, '
            "and double each quotation mark inside it."
        ) from None


def _best_header(rows: Iterable[Row], keys: set[str]) -> tuple[tuple[int, int], int]:
    """How well the best row would serve as a header (known names, then filled cells), and its index."""
    best, best_index = (0, 0), 0
    for index, (_, cells) in enumerate(islice(rows, _HEADER_WITHIN_ROWS)):
        names = [cell for cell in cells if isinstance(cell, str) and cell]
        known = len(keys & {name_key(name) for name in names if name[0].isalpha() or name in keys})
        # Of rows with equally many known names the first wins, unless it is a title.
        if known > best[0] or (known == best[0] and len(names) > 2 * best[1]) or best[1] == 1 < len(names):
            best, best_index = (known, len(names)), index
    return best, best_index


def _from_rows(path: Path, rows: list[Row], keys: set[str]) -> Sheet:
    if not rows:
        return Sheet(path, {}, [])
    start = _best_header(rows, keys)[1]
    header = rows[start][1]
    body = [(number, cells) for number, cells in rows[start + 1 :] if cells != header]
    names = [cell_text(cell) for cell in header]
    problems = Problems(
        f"{path}, row {number}: has {len(cells)} cells, but the header has {len(names)}. Put quotation marks "
        "round a cell that holds the separator."
        for number, cells in body
        if any(cells[len(names) :])
    )
    problems += _repeated(path, names)
    problems.raise_if_any()
    padded = ([*cells, *[""] * (len(names) - len(cells))] for _, cells in body)
    columns = {
        name or f"column {index + 1}": cells
        for index, (name, cells) in enumerate(zip(names, zip(*padded, strict=False), strict=False))
        if name or any(map(cell_text, cells))
    }
    return Sheet(path, columns, [number for number, _ in body])


def _repeated(path: Path, names: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, names))
    return [f"{path}: the header has '{name}' {n} times. Rename all but one." for name, n in counts.items() if n > 1]


def _workbook_rows(path: Path, keys: set[str], worksheet: str | None) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            grids = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in workbook.sheet_names
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"{path}: cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    sheets: dict[str, list[Row]] = {
        name: [(number, cells) for number, cells in enumerate(grid, 1) if any(map(cell_text, cells))]
        for name, grid in grids.items()
    }
    known = {name: _best_header(rows, keys)[0][0] for name, rows in sheets.items() if rows}
    if worksheet and len(known) > 1:
        fitting = [name for name in known if name_key(name) == name_key(worksheet)]
    else:
        fitting = [name for name in known if known[name] == max(known.values())]
    if known and len(fitting) != 1:
        raise InputError(f"{path}: has the worksheets {some_of(known)}. Set corpus.sheet to the one to read.")
    return sheets[fitting[0]] if fitting else []


def _read_parquet(path: Path) -> Sheet:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(path)
        if (n_cells := file.metadata.num_rows * file.metadata.num_columns) > MOST_CELLS:
            raise InputError(f"{path}: has {n_cells:,} cells, and the limit is {MOST_CELLS:,}. Leave some columns out.")
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({error}). Write it again.") from None
    Problems(_repeated(path, table.column_names)).raise_if_any()
    columns = {
        name: column.to_numpy().astype(float) if pa.types.is_floating(column.type) else column.to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")
    }
    return Sheet(path, columns, list(range(1, len(table) + 1)))
