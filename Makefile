# make book [DATA=file] [STUDY=name-or-file] [OPTIONS="--quick ..."]
PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test lint

book: .venv/installed
	$(BIN)/replication build $(if $(DATA),--data "$(DATA)") $(if $(STUDY),--study "$(STUDY)") $(OPTIONS)

test: .venv/installed
	$(BIN)/pytest $(OPTIONS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) install.py
	touch $@
