PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
UV := .uv/bin/uv
SPACY_MODELS := en_core_web_sm zh_core_web_sm

.PHONY: setup demo test

setup: .venv/installed

# uv finds or fetches the Python that .python-version names.
$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv==0.14.1

# Only Resemblyzer's weights are used, so its dependencies, which need a compiler, are left out.
.venv/installed: envs/requirements.txt envs/libraries.txt pyproject.toml .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --requirement envs/requirements.txt
	$(UV) pip install --quiet --python .venv --no-deps resemblyzer==0.1.4 --editable .
	touch $@

demo: setup
	$(BIN)/snakemake --cores $(CORES)

# So that the tests run a real tagger.
.venv/spacy-models/installed: .venv/installed
ifeq ($(shell command -v micromamba),)
	for model in $(SPACY_MODELS); do $(BIN)/python -m spacy download $$model || exit 1; done
	mkdir -p $(@D)
else
	rm -rf $(@D)
	micromamba create --quiet --yes --no-deps --channel conda-forge --prefix $(abspath $(@D)) \
		$(SPACY_MODELS:%=spacy-model-%=3.8)
	find $(abspath $(@D)) -name 'en_core_web_sm*.dist-info' -exec dirname {} \; \
		> "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/spacy-models.pth"
endif
	touch $@

test: .venv/spacy-models/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -ra
