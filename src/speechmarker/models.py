"""Finding pretrained models. Only their files are fetched; nothing of the user's is sent."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from speechmarker.errors import InputError
from speechmarker.fingerprint import content_digest, digest
from speechmarker.storage import Store

# The hub's client overflows on a timeout of weeks, which is how some sites write "none". It reads this when first used.
if (_timeout := os.environ.get("HF_HUB_ETAG_TIMEOUT", "")).isdigit():
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(_timeout), 86_400))


def resolve_revision(model: str, store: Store | None = None) -> str:
    """A folder's digest, or the commit that a hub name stands for (or last did, if the hub is out of reach)."""
    if Path(model).is_dir():
        if not (Path(model) / "config.json").is_file():
            raise InputError(f"The model folder {model} has no config.json. Save it with save_pretrained.")
        digest_of = store.file_digest if store else content_digest
        return digest([digest_of(file) for file in sorted(Path(model).iterdir()) if file.is_file()])
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(model, "config.json")).parent.name
    except Exception as error:  # the hub's client raises many kinds, and all mean the same here
        raise unavailable(model, error) from None


def unavailable(model: str | None, error: Exception) -> InputError:
    reason = str(error).strip().partition("\n")[0]
    return InputError(
        f"The model '{model}' cannot be loaded ({reason}). Under `models`, give the right hub name, "
        "or a folder that holds the model."
    )


def pretrained(loader: str, model: str | None, revision: str | None, **options: Any) -> Any:
    """What one of transformers' `Auto` classes loads. A model's own code is never run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, loader).from_pretrained(
            model, revision=revision or "main", trust_remote_code=False, **options
        )
    except (OSError, ValueError, TypeError, KeyError, UnpicklingError) as error:
        raise unavailable(model, error) from None


@contextmanager
def old_checkpoints_allowed(folder: Path) -> Iterator[None]:
    """torch will not load its old format as weights only. Meanwhile, such files under `folder` are unpickled."""
    import torch

    strict = torch.load

    def load(file: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(file, str | Path) and Path(file).is_relative_to(folder) and not zipfile.is_zipfile(file):
            options["weights_only"] = False
        return strict(file, *arguments, **options)

    torch.load = load  # type: ignore[assignment]
    try:
        yield
    finally:
        torch.load = strict


def torch_device(device: str) -> str:
    import torch

    return ("cuda" if torch.cuda.is_available() else "cpu") if device == "auto" else device
