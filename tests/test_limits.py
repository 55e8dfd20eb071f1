"""Input past a stated limit is refused by the command, under a cap on its memory and processor time."""

import resource
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def seven_hours(path):
    size = 7 * 3_600 * 32_000
    header = struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", 36 + size, b"WAVEfmt ", 16, 1, 1, 16_000, 32_000, 2, 16, b"data", size
    )
    sparse(path, header, len(header) + size)


def tightly_packed(path):
    with pq.ParquetWriter(
        path, (part := pa.table(dict.fromkeys("abcdefghij", np.zeros(10**6, "i1")))).schema
    ) as writer:
        for _ in range(11):
            writer.write(part)


def far_corner(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "speaker", "a stray cell"
    workbook.save(path)


def doubling_aliases(path):
    path.write_text("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)))


def too_long(path):
    sparse(path, b"speaker,label\n", 2**31)


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))


@pytest.mark.parametrize(
    ("name", "write", "command", "message"),
    [
        ("a.wav", seven_hours, "extract egemaps a.wav", "over 6 hours"),
        ("a.cha", too_long, "extract lexical a.cha", "the limit is 20 MB"),
        ("t.csv", too_long, "check", "the limit is 1000 MB"),
        ("t.parquet", tightly_packed, "check", "the limit is 100,000,000"),
        ("t.xlsx", far_corner, "check", "Cell limit exceeded"),
        ("config.yaml", too_long, "check", "the limit is 1 MB"),
        ("config.yaml", doubling_aliases, "check", "over 20 aliases"),
    ],
)
def test_it_is_refused(tmp_path, name, write, command, message):
    (tmp_path / "config.yaml").write_text(f"corpus: {{table: {name}}}")
    write(tmp_path / name)
    program = Path(sys.executable).with_name("speechmarker")
    run = subprocess.run([program, *command.split()], cwd=tmp_path, preexec_fn=capped, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
    assert name in run.stderr
    assert message in run.stderr
