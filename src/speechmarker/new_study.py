"""Making a study's folder."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from speechmarker.errors import InputError, some_of


def make_study(folder: Path) -> None:
    """A copy of the demo, with the SLURM profile. Nothing that is there already is overwritten."""
    template = Path(str(distribution("speechmarker").locate_file("speechmarker_template")))
    if taken := [entry.name for entry in template.iterdir() if (folder / entry.name).exists()]:
        raise InputError(f"{folder}: already has {some_of(sorted(taken))}. Name a new folder.")
    try:
        shutil.copytree(template, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror or error}). Name another folder.") from None
