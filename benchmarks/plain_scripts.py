"""What a researcher would write with the libraries alone: the peers of the feature sets and of a whole study.

    python benchmarks/plain_scripts.py NAME FILE ...

Each function loads what it needs, and returns one that measures a file.
"""

import sys

MODELS = {
    "bert": "google-bert/bert-base-uncased",
    "wav2vec2": "facebook/wav2vec2-base-960h",
    "whisper": "openai/whisper-base",
}


def smile(*names):
    import opensmile

    extractors = [opensmile.Smile(opensmile.FeatureSet[name]) for name in names]
    return lambda file: [each.process_file(file) for each in extractors]


def praat():
    import parselmouth
    from parselmouth.praat import call

    def cpps(file):
        cepstrogram = call(parselmouth.Sound(file), "To PowerCepstrogram", 60, 0.002, 5_000, 50)
        return call(
            cepstrogram, "Get CPPS", "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
        )

    return cpps


def silero():
    import silero_vad
    import soundfile
    import torch

    model = silero_vad.load_silero_vad(onnx=True)
    return lambda file: silero_vad.get_speech_timestamps(torch.tensor(soundfile.read(file, dtype="float32")[0]), model)


def read(file):
    with open(file, encoding="utf-8") as text:  # noqa: PTH123
        return text.read()


def spacy_alone():
    import spacy

    tagger = spacy.load("en_core_web_sm", exclude=["ner"])
    return lambda file: tagger(read(file))


def encoder(name):
    import soundfile
    import torch
    import transformers

    model, processor = (
        kind.from_pretrained(MODELS[name]) for kind in (transformers.AutoModel, transformers.AutoProcessor)
    )
    model = model.encoder if name == "whisper" else model

    @torch.inference_mode()
    def mean(file):
        if name == "bert":
            inputs = processor(
                read(file), truncation=True, padding=True, return_overflowing_tokens=True, return_tensors="pt"
            )
            inputs.pop("overflow_to_sample_mapping")
        else:
            inputs = processor.feature_extractor(soundfile.read(file)[0], sampling_rate=16_000, return_tensors="pt")
        return model(**inputs).last_hidden_state.mean((0, 1))

    return mean


def study():
    """Mutual information and a linear SVM at five sizes, in ten folds by speaker."""
    import pandas as pd
    from sklearn.feature_selection import mutual_info_classif
    from sklearn.model_selection import StratifiedGroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def scores(file):
        table, found = pd.read_csv(file), []
        speakers, y, X = table.pop("speaker"), table.pop("label").to_numpy(), table.to_numpy()
        for train, test in StratifiedGroupKFold(10).split(X, y, speakers):
            order = (-mutual_info_classif(X[train], y[train])).argsort()
            for best in (order[:size] for size in range(5, 26, 5)):
                model = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X[train][:, best], y[train])
                found.append(model.score(X[test][:, best], y[test]))
        return found

    return scores


SCRIPTS = {
    **{name: lambda name=name: smile(name) for name in ("eGeMAPSv02", "IS10", "emobase", "ComParE_2016")},
    **{name: lambda name=name: encoder(name) for name in MODELS},
    "three_sets": lambda: smile("eGeMAPSv02", "IS10", "emobase"),
    "Praat": praat,
    "Silero": silero,
    "spaCy": spacy_alone,
    "study": study,
}

if __name__ == "__main__":
    measure = SCRIPTS[sys.argv[1]]()
    for each in sys.argv[2:]:
        measure(each)
