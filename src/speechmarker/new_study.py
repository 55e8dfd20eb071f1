"""Making a study's folder."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from speechmarker.errors import InputError, some_of, suggestion


def make_study(folder: Path, preset: str | None = None) -> None:
    """The demo or a preset, with the SLURM profile. Nothing that is there already is overwritten."""
    template, presets = (
        Path(str(distribution("speechmarker").locate_file(f"speechmarker_{name}"))) for name in ("template", "presets")
    )
    sources = {entry.name: entry for entry in template.iterdir()}
    if preset:
        configs = {file.stem: file for file in presets.glob("*.yaml")}
        if preset.lower() not in configs:
            raise InputError(f"There is no preset '{preset}'. {suggestion(preset, sorted(configs))}")
        del sources["data"]
        sources["config.yaml"] = configs[preset.lower()]
    if taken := [name for name in sources if (folder / name).exists()]:
        raise InputError(f"{folder}: already has {some_of(sorted(taken))}. Name a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, source in sources.items():
            if source.is_dir():
                shutil.copytree(source, folder / name, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(source, folder / name)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror or error}). Name another folder.") from None
