"""COVAREP's 74 tracks (Degottex et al. 2014), put on one grid of 100 rows a second."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from speechmarker.audio.decode import SAMPLE_RATE, from_array
from speechmarker.errors import Unmeasurable
from speechmarker.voice import harmonics, phase_statistics
from speechmarker.voice.closures import cycle_lengths, glottal_closures
from speechmarker.voice.creak import creak_probability
from speechmarker.voice.envelope import envelope_mel_cepstra
from speechmarker.voice.glottal_flow import glottal_flow
from speechmarker.voice.lpc import upright
from speechmarker.voice.pitch import FRAME, Pitch, track_pitch
from speechmarker.voice.pulse_shape import pulse_shapes
from speechmarker.voice.rd import fit_rd
from speechmarker.voice.signals import HOP, blockwise, wrapped
from speechmarker.voice.wavelets import maxima_dispersion, peak_slope

CYCLE_TRACKS = ("NAQ", "QOQ", "H1H2", "PSP", "MDQ")
MCEP, HMPDM, HMPDD = ([f"{name}_{k}" for k in range(n)] for name, n in (("MCEP", 25), ("HMPDM", 25), ("HMPDD", 13)))
TRACKS = ("F0", "VUV", *CYCLE_TRACKS, "peakSlope", "Rd", "Rd_conf", "creak", *MCEP, *HMPDM, *HMPDD)


class Tracks(NamedTuple):
    """float32 `values` by name. `in_cycles` marks the rows that lie between two measured glottal cycles."""

    positions: np.ndarray
    values: dict[str, np.ndarray]
    in_cycles: np.ndarray


def covarep_frames(samples: np.ndarray, sample_rate: float) -> pd.DataFrame:
    """`time` in seconds and COVAREP's 74 tracks, with a row for each 10 ms.

    Parameters
    ----------
    samples : shape (n,), or (n, channels) to be mixed down. Full scale is ±1, or the range of an integer type.
    sample_rate : in Hz. The tracks are measured at 16 kHz.

    Every value is finite. As in COVAREP, unvoiced rows hold values too, which mean little: select on `VUV`.
    """
    positions, values, _ = voice_tracks(from_array(samples, sample_rate))
    return pd.DataFrame({"time": (positions + 1) / SAMPLE_RATE} | {name: values[name] for name in TRACKS})


def voice_tracks(samples: np.ndarray) -> Tracks:
    if len(samples) < FRAME:
        raise Unmeasurable(f"the audio is shorter than the {FRAME / SAMPLE_RATE:.1f} s that one frame needs")
    grid = np.arange(HOP // 2 - 1, len(samples), HOP)

    def on_grid(positions: np.ndarray, track: np.ndarray) -> np.ndarray:
        return np.interp(grid, positions, track).astype(np.float32)

    pitch = track_pitch(samples)
    samples, excitation = upright(samples)
    values = {
        "F0": on_grid(pitch.centres, pitch.hertz),
        "VUV": pitch.is_voiced_at(grid).astype(np.float32),
        "peakSlope": on_grid(*peak_slope(samples)),
        "creak": on_grid(pitch.centres, creak_probability(samples, excitation, pitch)),
    }
    closures, cycles = _by_cycle(samples, excitation, pitch)
    del excitation
    values |= {
        name: on_grid(closures, track) for name, track in zip(CYCLE_TRACKS, np.nan_to_num(cycles.T), strict=True)
    }
    in_cycles = np.interp(grid, closures, np.isnan(cycles).any(axis=1), left=1, right=1) == 0
    by_frame = blockwise(
        lambda frames: _by_frame(samples, pitch, frames), len(pitch.centres), size=1_000, margin=phase_statistics.REACH
    )
    for name, track in zip(("Rd", "Rd_conf", *MCEP, *HMPDM, *HMPDD), by_frame.T, strict=True):
        if name in HMPDM:
            values[name] = wrapped(np.interp(grid, pitch.centres, np.unwrap(track.astype(float)))).astype(np.float32)
        else:
            values[name] = on_grid(pitch.centres, track)
    return Tracks(grid, values, in_cycles)


def _by_cycle(samples: np.ndarray, excitation: np.ndarray, pitch: Pitch) -> tuple[np.ndarray, np.ndarray]:
    closures = glottal_closures(samples, excitation, pitch)
    if len(closures) < 2:
        return np.zeros(1), np.full((1, len(CYCLE_TRACKS)), np.nan)
    lengths = cycle_lengths(closures)
    dispersion = maxima_dispersion(excitation, closures, lengths)
    shapes = pulse_shapes(*glottal_flow(samples, closures, lengths), closures, lengths)
    return closures, np.column_stack([shapes, dispersion])


def _by_frame(samples: np.ndarray, pitch: Pitch, frames: slice) -> np.ndarray:
    centres, hertz = pitch.centres[frames] + 1, pitch.hertz[frames]
    log_spectra, partials = harmonics.analyse(samples, centres, hertz)
    distortion = phase_statistics.distortion_spectra(partials, hertz)
    return np.hstack(
        [fit_rd(partials), envelope_mel_cepstra(log_spectra, hertz), phase_statistics.distortion_statistics(distortion)]
    )
