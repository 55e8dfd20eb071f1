import pytest

from speechmarker import InputError
from speechmarker.config import Config
from speechmarker.config_file import read_settings, validate


def load(folder, content):
    (path := folder / "config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return validate(read_settings(path), path)


def test_names_options_and_defaults(tmp_path):
    config = load(
        tmp_path,
        "corpus: {table: t.csv, positive: no}\nfeatures: [eGeMAPS, {name: pause, per: words}]\nevaluation:\n"
        "selection:\n  prescreen: {keep: 12}\n  rankers: [DFR, {method: ddr, learning_rate: 1e-2}]\n".encode("utf-16"),
    )
    assert config.corpus.positive == "no"
    assert [(choice.name, choice.options) for choice in config.features] == [
        ("egemaps", {}),
        ("pause", {"per": "words"}),
    ]
    assert [(each.method, each.options) for each in config.selection.rankers] == [
        ("dfr", {}),
        ("ddr", {"learning_rate": 0.01}),
    ]
    assert (config.selection.sizes, config.selection.headline_size) == ([5, 10, 12], 10)
    # This is how jobs receive it.
    assert Config.model_validate_json(config.model_dump_json(exclude_unset=True)).model_dump() == config.model_dump()


def test_every_mistake_is_named_with_its_line(tmp_path):
    content = "corpus:\n  table: t.csv\n  targt: x\nfeatures:\n  - egemap\nfolds: 3\nevaluation: {repeats: 0}\n"
    with pytest.raises(InputError) as raised:
        load(tmp_path, content)
    assert sorted(problem.partition("config.yaml, ")[2] for problem in raised.value.problems) == [
        "line 3: unknown key 'corpus.targt'. Did you mean 'target'?",
        "line 5: features.name: there is no feature set 'egemap'. Did you mean 'egemaps'?",
        "line 6: unknown key 'folds'. It belongs under `evaluation:`.",
        "line 7: evaluation.repeats: should be greater than or equal to 1, not '0'.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "starting with `corpus:`"),
        ("seed: 1", "'corpus' is missing"),
        ("corpus:\n\ttable: t.csv", "line 2: is not valid YAML"),
        ("corpus: {table: t.csv}\nseed: 1\nseed: 2", "line 3: is not valid YAML.*duplicate key"),
        ("corpus: {language: en}", "needs `recordings`"),
        ("corpus: {table: t.csv}\nselection: {sizes: [100]}", "prescreen keeps 50"),
        ("corpus: {table: t.csv}\nselection: {rankers: [dfr, dfr]}", "another `name`"),
        ("a: &a [1]\nb: [" + "*a, " * 30 + "]", "aliases"),
    ],
)
def test_faulty_configs_are_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)
