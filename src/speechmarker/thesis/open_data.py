"""The open data sets: where they come from, and how they are found, checked and read."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from speechmarker.errors import InputError
from speechmarker.thesis.problems import PROBLEMS


class OpenData(NamedTuple):
    """`files` has each name that it goes by, with its SHA-256 if known. The first is what `url` gives."""

    shape: tuple[int, int]
    url: str = ""
    files: dict[str, str | None] = {}  # noqa: RUF012


class Table(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    speakers: np.ndarray | None = None
    names: list[str] | None = None


_GITHUB = "https://raw.githubusercontent.com"
_SCIKIT_FEATURE = f"{_GITHUB}/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data"
# Four have no checksum here. The commit in their address pins them, and their shape is checked.
BENCHMARKS = {
    "ALLAML": (72, 7_129, "068afe0fe1021932e1e7d801294c267de8aeaa9d41899acfac024e72b0d44c1e"),
    "Prostate-GE": (102, 5_966, "050b598534dbc662f23e30f39b41354b61d02ab8567837bcf9b1091c1c636ab4"),
    "GLI-85": (85, 22_283, None),
    "leukemia": (72, 7_070, "eb92382fb77c968864cb0a92a2c77acde7f88ba7fe5fd5a64b98184e3a05269d"),
    "GLIOMA": (50, 4_434, "c31cd32edd770c7a102729839e670e588bc959a591e0eae5a0676c9ca11d4c4f"),
    "CLL-SUB-111": (111, 11_340, None),
    "colon": (62, 2_000, "ffcdeba03eb67cec403fa1dc9f827c22a6e2c57786bf3e01dfe1b4b3e25e0a2f"),
    "lymphoma": (96, 4_026, "bd834ed911d47ecf2e07625ed77617d514d89ee398fa2e7a787230f7cf5243f8"),
    "SMK-CAN-187": (187, 19_993, None),
    "USPS": (9_298, 256, None),
    "madelon": (2_600, 500, "7dc9c9ff8d902651948e2df7f9cb6ed38c5d91e4c4159914cecb1ddbc7def12c"),
    "Isolet": (1_560, 617, "ea73c69b1342a7def8199458e53a70307a83d557eceb2579863dda57c3ccd2b1"),
}
_OXFORD_SHA = "742c51c827d62e5d6b2dc8c092ce48fe275d932d8c651752436b681ab903341d"
_OXFORD_FEATURES = ["MDVP:Fo(Hz)", "MDVP:Jitter", "MDVP:Shimmer", "HNR", "RPDE", "DFA"]

DATA = {
    **dict.fromkeys(PROBLEMS, OpenData((1_024, 10))),
    "MNIST": OpenData(
        (11_982, 784),
        "https://storage.googleapis.com/tensorflow/tf-keras-datasets/mnist.npz",
        {
            "mnist.npz": "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1",
            "mnist_3_8.npz": "740fb4bb3bf8085697b47b077dd6ebf7d3a1c5f0c56662b160d3a214fd719d0c",
        },
    ),
    "Oxford": OpenData(
        (195, len(_OXFORD_FEATURES)),
        f"{_GITHUB}/peratonlabs/LUPI/5daecc198000d7d6345bd5f9839575cbd7f3f132/parkinsons.data",
        dict.fromkeys(("parkinsons.data", "parkinsons_oxford.csv"), _OXFORD_SHA),
    ),
    **{
        name: OpenData((rows, columns), f"{_SCIKIT_FEATURE}/{name}.mat", {f"{name}.mat": checksum})
        for name, (rows, columns, checksum) in BENCHMARKS.items()
    },
}


def find(name: str, folder: Path) -> Path | None:
    """The data set's file, anywhere under `folder`."""
    return next((path for file in DATA[name].files for path in sorted(folder.rglob(file))), None)


def fetch(name: str, folder: Path, *, download: bool) -> Path:
    """The checked file under `folder`. Raises `InputError` with the reason if it cannot be had."""
    data = DATA[name]
    if not (path := find(name, folder)):
        if not download:
            raise InputError(f"{next(iter(data.files))} is not in the folder thesis.data. Get it from {data.url}")
        path = _downloaded(data, folder)
    if expected := data.files[path.name]:
        with path.open("rb") as file:
            sound = hashlib.file_digest(file, "sha256").hexdigest() == expected
    else:
        sound = load(name, path).X.shape == data.shape
    if not sound:
        raise InputError(f"{path.name} is not the published file. Delete it, or replace it with {data.url}")
    return path


def _downloaded(data: OpenData, folder: Path) -> Path:
    import pooch

    file, checksum = next(iter(data.files.items()))
    try:
        return Path(pooch.retrieve(data.url, checksum, file, folder))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{data.url} could not be downloaded ({type(error).__name__}). Put it in a folder named as thesis.data, "
            "or try again with: snakemake thesis --forcerun thesis_data"
        ) from None


def load(name: str, path: Path | None) -> Table:
    """`y` is class numbers from 0."""
    if path is None:
        return Table(*PROBLEMS[name]()[:2])
    if path.suffix == ".mat":
        from scipy.io import loadmat
        from scipy.io.matlab import MatReadError

        try:
            contents = loadmat(path)
            return Table(contents["X"].astype(float), np.unique(contents["Y"].ravel(), return_inverse=True)[1])
        except MatReadError, OSError, ValueError, KeyError:
            raise InputError(f"{path.name} is not a MATLAB file with X and Y. Get it from {DATA[name].url}") from None
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            images, digits = (arrays[key] for key in (("X", "y") if "X" in arrays else ("x_train", "y_train")))
        kept = np.isin(digits, (3, 8))
        return Table(images[kept].reshape(kept.sum(), -1).astype(float), (digits[kept] == 8).astype(int))
    rows = pd.read_csv(path)
    speakers = pd.factorize(rows["name"].str.rpartition("_")[0])[0]
    return Table(rows[_OXFORD_FEATURES].to_numpy(), rows["status"].to_numpy(), speakers, _OXFORD_FEATURES)
