"""A methods paragraph for a paper, and the works that it cites."""

from importlib.metadata import version
from pathlib import Path

from speechmarker.learning.classifiers import MOST_ROWS_WITH_HINGE
from speechmarker.report.findings import Findings

_CITED_FOR = {
    "egemaps": "Eyben et al. 2016",
    **dict.fromkeys(("is10", "emobase", "compare"), "Eyben et al. 2010"),
    "covarep": "Degottex et al. 2014",
    "cpps": "Hillenbrand and Houde 1996",
    "linguistic": "MacWhinney 2000",
    "bert": "Devlin et al. 2019",
    "electra": "Clark et al. 2020",
    "wav2vec2": "Baevski et al. 2020",
    "hubert": "Hsu et al. 2021",
    "wavlm": "Chen et al. 2022",
    "whisper": "Radford et al. 2023",
    **dict.fromkeys(("ddr", "dfr"), "Ke 2024"),
}
_WORKS = {
    "Baevski et al. 2020": "wav2vec 2.0: a framework for self-supervised learning of speech representations. NeurIPS",
    "Benjamini and Hochberg 1995": "Controlling the false discovery rate. Journal of the Royal Statistical Society B",
    "Chen et al. 2022": "WavLM: large-scale self-supervised pre-training for full stack speech processing. IEEE JSTSP",
    "Clark et al. 2020": "ELECTRA: pre-training text encoders as discriminators rather than generators. ICLR",
    "Degottex et al. 2014": "COVAREP: a collaborative voice analysis repository for speech technologies. ICASSP",
    "Devlin et al. 2019": "BERT: pre-training of deep bidirectional transformers for language understanding. NAACL",
    "Eyben et al. 2010": "openSMILE: the Munich versatile and fast open-source audio feature extractor. ACM Multimedia",
    "Eyben et al. 2016": "The Geneva Minimalistic Acoustic Parameter Set. IEEE Transactions on Affective Computing",
    "Hillenbrand and Houde 1996": "Acoustic correlates of breathy vocal quality. JSHR",
    "Hsu et al. 2021": "HuBERT: self-supervised speech representation learning. IEEE/ACM TASLP",
    "Ke 2024": "PhD thesis, Hong Kong Polytechnic University",
    "MacWhinney 2000": "The CHILDES Project: tools for analyzing talk, 3rd edition. Erlbaum",
    "Nogueira et al. 2018": "On the stability of feature selection algorithms. JMLR",
    "Pedregosa et al. 2011": "Scikit-learn: machine learning in Python. JMLR",
    "Radford et al. 2023": "Robust speech recognition via large-scale weak supervision. ICML",
}


def methods_paragraph(findings: Findings) -> tuple[str, list[str]]:
    config, evaluation, rows = findings.config, findings.config.evaluation, findings.training
    ranker, prescreen = config.selection.rankers[0], config.selection.prescreen_for(config.selection.rankers[0])
    origins, test = sorted(rows["origin"].dropna().unique()), findings.permutations
    kernel = "linear" if evaluation.classifier == "linear_svm" else "radial-basis"
    balanced = "class-balanced " if findings.classes and evaluation.class_weight == "balanced" else ""
    squared = kernel == "linear" and len(rows) * (1 - 1 / evaluation.folds) > MOST_ROWS_WITH_HINGE
    sentences = [
        f"We analysed {len(rows):,} recordings of {rows['speaker'].nunique():,} speakers with speechmarker "
        f"{version('speechmarker')} (seed {config.seed}).",
        rows["seconds"].notna().any() and "Audio was mixed down to one channel at 16 kHz.",
        origins and f"The transcripts' origin was: {', '.join(origins)}.",
        f"The {findings.n_features:,} features were {'; '.join(_set(*each) for each in findings.sets.items())}.",
        f"Each of {findings.n_folds} values of {evaluation.site} was held out in turn."
        if evaluation.site
        else f"Speakers were dealt into {evaluation.folds} stratified folds"
        + (
            f", {evaluation.repeats} times over, and each recording's scores averaged."
            if evaluation.repeats > 1
            else "."
        ),
        "Within each training fold, missing values were filled with the median and features standardised"
        + (
            f", after regressing out {' and '.join(evaluation.remove_confounders)}."
            if evaluation.remove_confounders
            else "."
        ),
        prescreen and f"The filter {prescreen.method} kept up to {prescreen.keep} of them.",
        f"The method {ranker.method}{_cited(ranker.method)} ranked them, and the best {findings.headline_size}, a "
        f"number fixed in advance, went to a {balanced}{kernel} support vector "
        f"{'classifier' if findings.classes else 'regressor'} (C = {evaluation.cost:g}{', squared loss' * squared}; "
        f"scikit-learn {version('scikit-learn')}, Pedregosa et al. 2011).",
        "The 95% intervals come from a Bayesian bootstrap of speakers, with the variance doubled in cross-validation "
        "to allow for refitting.",
        test
        and f"A permutation test on speakers' mean features repeated selection by {test.ranker} and the fitting for "
        f"{len(test.shuffled)} shuffles of the labels within folds.",
        f"Features were tested on speakers' means by {_test_name(findings)}, with false discoveries controlled over "
        "all of them (Benjamini and Hochberg 1995). Stability is the index of Nogueira et al. 2018.",
    ]
    text = " ".join(sentence for sentence in sentences if isinstance(sentence, str) and sentence)
    return text, [f"{authors}. {work}." for authors, work in _WORKS.items() if authors in text]


def _test_name(findings: Findings) -> str:
    return {0: "Spearman's correlation", 2: "the rank-sum test"}.get(len(findings.classes), "the Kruskal–Wallis test")


def _cited(name: str) -> str:
    return f" ({_CITED_FOR[name]})" if name in _CITED_FOR else ""


def _set(name: str, about: dict) -> str:
    libraries = [f"{each} {number}" for each, number in about.get("libraries", {}).items() if each == "opensmile"]
    model = [Path(about["model"]).name] if about.get("model") else []
    details = [f"{len(about['columns']):,}", *model, *libraries, *filter(None, [_CITED_FOR.get(name)])]
    return f"{name} ({', '.join(details)})"
