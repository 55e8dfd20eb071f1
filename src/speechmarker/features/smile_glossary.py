"""Plain words for openSMILE's column names, which are a track followed by a statistic of it."""

import re

_LEVELS = (25, 50, 75, 90)
_TRACKS = {
    "F0semitoneFrom27.5Hz": ("pitch", "semitones above 27.5 Hz"),
    "F0": ("pitch, 0 where unvoiced", "Hz"),
    "F0final": ("pitch", "Hz"),
    "F0env": ("the pitch envelope", "Hz"),
    "F0finEnv": ("the pitch envelope", "Hz"),
    "loudness": ("perceived loudness", "relative"),
    "pcm_loudness": ("loudness", "relative"),
    "pcm_intensity": ("intensity", "relative"),
    "pcm_zcr": ("the zero-crossing rate", "1/sample"),
    "voiceProb": ("the probability of voicing", "ratio"),
    "voicingFinalUnclipped": ("the probability of voicing", "ratio"),
    "jitterLocal": ("jitter (change in period from one cycle to the next)", "ratio"),
    "jitterDDP": ("the change in jitter from one cycle to the next", "ratio"),
    "shimmerLocal": ("shimmer (change in amplitude from one cycle to the next)", "ratio"),
    "shimmerLocaldB": ("shimmer (change in amplitude from one cycle to the next)", "dB"),
    "HNRdBACF": ("the harmonics-to-noise ratio", "dB"),
    "logRelF0-H1-H2": ("the first harmonic's level over the second's", "dB"),
    "logRelF0-H1-A3": ("the first harmonic's level over the third formant's", "dB"),
    "alphaRatio": ("the balance of energy above and below 1 kHz", "dB"),
    "hammarbergIndex": ("the strongest peak under 2 kHz over that at 2–5 kHz", "dB"),
    "slope0-500": ("the spectral slope at 0–500 Hz", "dB/Hz"),
    "slope500-1500": ("the spectral slope at 500–1,500 Hz", "dB/Hz"),
    "spectralFlux": ("the change in spectrum from frame to frame", "relative"),
    "mfcc": ("mel-cepstral coefficient", "relative"),
    "lspFreq": ("line spectral frequency", "rad"),
    "logMelFreqBand": ("the log energy of mel band", "relative"),
    "logHNR": ("the harmonics-to-noise ratio", "dB"),
    "pcm_RMSenergy": ("the root mean square level", "relative"),
    "audspec_lengthL1norm": ("loudness", "relative"),
    "audspecRasta_lengthL1norm": ("loudness, with slow changes filtered out", "relative"),
    "audSpec_Rfilt": ("the level, with slow changes filtered out, of auditory band", "relative"),
    **{f"pcm_fftMag_fband{band}": (f"the energy at {band} Hz", "relative") for band in ("250-650", "1000-4000")},
    **{f"pcm_fftMag_spectralRollOff{n}.0": (f"the frequency that {n}% of energy is under", "Hz") for n in _LEVELS},
    "pcm_fftMag_psySharpness": ("perceived sharpness", "relative"),
    "pcm_fftMag_spectralCentroid": ("the spectral centroid", "Hz"),
    **{
        f"pcm_fftMag_spectral{name}": (f"the spectral {name.lower()}", "relative")
        for name in ("Entropy", "Flux", "Harmonicity", "Kurtosis", "Skewness", "Slope", "Variance")
    },
    **{f"mfcc{n}": (f"mel-cepstral coefficient {n}", "relative") for n in range(1, 5)},
    **{f"F{n}frequency": (f"formant {n}'s frequency", "Hz") for n in range(1, 4)},
    **{f"F{n}bandwidth": (f"formant {n}'s bandwidth", "Hz") for n in range(1, 4)},
    **{f"F{n}amplitudeLogRelF0": (f"formant {n}'s level over the fundamental's", "dB") for n in range(1, 4)},
}

_LENGTHS = {
    "meanSegLen": "Mean length",
    "maxSegLen": "Longest",
    "minSegLen": "Shortest",
    "segLenStddev": "Spread in length",
}

# A unit of {} is the track's own.
_STATISTICS = {
    "amean": ("Mean", "{}"),
    "stddev": ("Standard deviation", "{}"),
    "stddevNorm": ("Coefficient of variation", "ratio"),
    "skewness": ("Skewness", "ratio"),
    "kurtosis": ("Kurtosis", "ratio"),
    "max": ("Maximum", "{}"),
    "min": ("Minimum", "{}"),
    "range": ("Range", "{}"),
    "maxPos": ("Position of the maximum", "frame"),
    "minPos": ("Position of the minimum", "frame"),
    "quartile1": ("Lower quartile", "{}"),
    "quartile2": ("Median", "{}"),
    "quartile3": ("Upper quartile", "{}"),
    "iqr1-2": ("Range from lower quartile to median", "{}"),
    "iqr2-3": ("Range from median to upper quartile", "{}"),
    "iqr1-3": ("Interquartile range", "{}"),
    "percentile1.0": ("1st percentile", "{}"),
    **{f"percentile{n}.0": (f"{n}th percentile", "{}") for n in (20, 50, 80, 99)},
    "pctlrange0-1": ("Range from 1st to 99th percentile", "{}"),
    "pctlrange0-2": ("Range from 20th to 80th percentile", "{}"),
    "meanRisingSlope": ("Mean slope of the rises", "{}/s"),
    "stddevRisingSlope": ("Spread in slope of the rises", "{}/s"),
    "meanFallingSlope": ("Mean slope of the falls", "{}/s"),
    "stddevFallingSlope": ("Spread in slope of the falls", "{}/s"),
    "linregc1": ("Slope of the linear trend", "{}/frame"),
    "linregc2": ("Offset of the linear trend", "{}"),
    "linregerrA": ("Mean absolute departure from the linear trend", "{}"),
    "linregerrQ": ("Mean squared departure from the linear trend", "({})²"),
    **{f"upleveltime{n}": (f"Time spent in the top {100 - n}% of the range", "ratio") for n in _LEVELS},
    "posamean": ("Mean of the positive values", "{}"),
    "rqmean": ("Root mean square", "{}"),
    "flatness": ("Flatness", "ratio"),
    "centroid": ("Centre in time", "relative"),
    "risetime": ("Time spent in the rises", "ratio"),
    "leftctime": ("Time spent in the upward bends", "ratio"),
    "lpgain": ("Gain of a linear predictor", "relative"),
    **{f"lpc{n}": (f"Coefficient {n} of a linear predictor", "ratio") for n in range(5)},
    **{f"qregc{n}": (f"Coefficient {n} of the quadratic trend", "relative") for n in range(1, 4)},
    "qregerrQ": ("Mean squared departure from the quadratic trend", "({})²"),
    **{
        f"{prefix}{name}": (f"{title} of the {stretches}", "s")
        for prefix, stretches in (("", "steady stretches"), ("ff0_", "voiced stretches"))
        for name, title in _LENGTHS.items()
    },
    "ff0_nnz": ("Share of frames with a value", "ratio"),
    "meanPeakDist": ("Mean time between the peaks", "s"),
    "peakDistStddev": ("Spread in time between the peaks", "s"),
    "peakMeanAbs": ("Mean of the peaks", "{}"),
    "peakMeanMeanDist": ("Mean height above the mean of the peaks", "{}"),
    "peakMeanRel": ("Relative mean of the peaks", "ratio"),
    "peakRangeAbs": ("Range of the peaks", "{}"),
    "peakRangeRel": ("Relative range of the peaks", "ratio"),
    "minRangeRel": ("Relative range of the dips", "ratio"),
}

_WHOLE_NAMES = {
    "loudnessPeaksPerSec": ("How often loudness peaks, which follows the speech rate", "1/s"),
    "VoicedSegmentsPerSec": ("How often a voiced stretch begins, which follows the speech rate", "1/s"),
    "MeanVoicedSegmentLengthSec": ("Mean length of voiced stretches", "s"),
    "StddevVoicedSegmentLengthSec": ("Standard deviation of the length of voiced stretches", "s"),
    "MeanUnvoicedSegmentLength": ("Mean length of unvoiced stretches, pauses included", "s"),
    "StddevUnvoicedSegmentLength": ("Standard deviation of the length of unvoiced stretches", "s"),
    "equivalentSoundLevel_dBp": ("Overall level of the recording", "dB"),
    "F0final__Turn_numOnsets": ("Number of voiced stretches", "count"),
    "F0final__Turn_duration": ("Length of the recording", "s"),
}

_NAME = re.compile(r"(?P<track>.+?)_sma(?:3|3nz)?(?P<delta>_de)?(?:\[(?P<index>\d+)\])?_(?P<statistic>.+)")
_FRAMES = {"": "", "V": " in voiced frames", "UV": " in unvoiced frames"}


def describe(name: str) -> tuple[str, str]:
    """A column's description and unit. A name with parts that are not listed here describes itself."""
    if name in _WHOLE_NAMES:
        return _WHOLE_NAMES[name]
    if parts := _NAME.fullmatch(name):
        frames = re.search(r"U?V(?=[\d-]*$)|$", parts["track"])
        assert frames
        track = parts["track"][: frames.start()] + parts["track"][frames.end() :]
        if track in _TRACKS and parts["statistic"] in _STATISTICS:
            (subject, unit), (statistic, unit_form) = _TRACKS[track], _STATISTICS[parts["statistic"]]
            subject += f" {parts['index']}" if parts["index"] else ""
            subject = f"the frame-to-frame change in {subject}" if parts["delta"] else subject
            return f"{statistic} of {subject}{_FRAMES[frames[0]]}", unit_form.format(unit)
    return f"openSMILE's {name}", ""
