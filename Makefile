# `make help` lists the targets. Each builds the environment that it needs from pinned versions.
# To use one of your own as it is, name it: `make test VENV=~/envs/rl`.
VENV = .venv
CLIENTS_VENV = .venv-clients
CORE_VENV = .venv-core
PEERS_VENV = .venv-peers
LLM_VENV = .venv-llm
VERIFIERS_VENV = .venv-verifiers
REFERENCE_VENV = .venv-reference
FRAMEWORKS_VENV = .venv-frameworks
# The Pythons for which the pinned libraries have wheels, and those for which our oldest do.
PINNED_FOR = 3.11 3.12 3.13 3.14
OLDEST_FOR = 3.11 3.12
# $(call find_python,VERSIONS): python3 if it is one of these, or else one on the PATH or in pyenv.
find_python = $(shell for python in python3 \
	$(foreach v,$(1),python$(v) $${PYENV_ROOT:-$$HOME/.pyenv}/versions/$(v).*/bin/python); do \
	$$python requirements/check_python.py $(1) 2>/dev/null && echo $$python && break; done)
PYTHON = $(or $(call find_python,$(PINNED_FOR)),python3)
CLIENTS_PYTHON = $(or $(if $(filter file,$(origin PYTHON)),$(call find_python,$(OLDEST_FOR))),$(PYTHON))
CORE_PYTHON = $(call find_python,3.14 3.13)
CONDA = $(notdir $(or $(shell command -v micromamba || command -v mamba),conda))
# How many processes run the tests. 0 runs them in this one.
JOBS = auto

BIN = $(VENV)/bin
SETUP = $(if $(filter .venv,$(VENV)),.venv/.ready)
CLIENTS_SETUP = $(if $(filter .venv-clients,$(CLIENTS_VENV)),.venv-clients/.ready)
CORE_SETUP = $(if $(filter .venv-core,$(CORE_VENV)),.venv-core/.ready)
PEERS_SETUP = $(if $(filter .venv-peers,$(PEERS_VENV)),.venv-peers/.ready)
LLM_SETUP = $(if $(filter .venv-llm,$(LLM_VENV)),.venv-llm/.ready)
VERIFIERS_SETUP = $(if $(filter .venv-verifiers,$(VERIFIERS_VENV)),.venv-verifiers/.ready)
REFERENCE_SETUP = $(if $(filter .venv-reference,$(REFERENCE_VENV)),.venv-reference/.ready)
FRAMEWORKS_SETUP = $(if $(filter .venv-frameworks,$(FRAMEWORKS_VENV)),.venv-frameworks/.ready)
# Named here because a comma would end an argument of `call`.
CLIENTS = --editable '.[all,ray]' 'ray[rllib]' torchrl supersuit tianshou pytest pytest-xdist
# AgileRL asks for more than our oldest versions allow, so it gets only what its PPO imports.
AGILERL_NEEDS = accelerate dill fastrand lazy-loader peft transformers wandb
# So do the libraries for language models. verifiers needs an older `openai` than ours and Inspect's,
# and a newer `mcp` than OpenEnv's, so it has an environment of its own.
LLM = --editable '.[llm]' inspect-ai openenv trl 'transformers[serving]' requests pytest
LLM_TESTS = tests/clients/test_text_clients.py tests/clients/test_inspect.py tests/clients/test_trl.py
VERIFIERS_TESTS = tests/clients/test_verifiers.py
# BenchMARL needs an older TorchRL than the clients' does.
FRAMEWORKS = --editable '.[benchmarl,openspiel,train]' jax mlflow-skinny wandb pytest pytest-xdist
CORE = --editable '.[evaluate,render]' pytest pytest-xdist
# Those that lean most on other libraries, run again on the oldest versions.
OLDEST_TESTS = tests/envs tests/batch tests/players tests/plumbing tests/dataset tests/docs/test_pages.py \
	tests/arena/test_command.py tests/language/test_server.py
SLOW_TO_COMPILE = tests/envs/test_orders.py tests/envs/test_given_games.py
# `make bench RELEASE=../old` also measures a clone of an earlier release, in turn.
AGAINST = $(if $(RELEASE),--release $(RELEASE))
BASELINES = ippo mappo psro sb3-orders
# tests/conftest.py sets the order of the files.
PYTEST = -m pytest --numprocesses $(JOBS) --maxprocesses 8 --dist loadfile --no-loadscope-reorder
# Without bytecode, each of the many processes that tests start would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.DEFAULT_GOAL = help
.PHONY: help setup chromium demo test pytest lint format test-clients test-core bench docs leaderboard clean golden soak llm test-llm test-verifiers track test-reference test-frameworks

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9.-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

setup: $(SETUP) ## Build .venv, with every extra and the development tools

chromium: ## Install Debian's Chromium if there is none. Without one, the page's browser tests skip
	@command -v chromium || command -v chromium-browser || command -v google-chrome || { \
		$(SUDO) apt-get update && $(SUDO) apt-get install --yes --no-install-recommends chromium; }

demo: $(SETUP) ## Train from nothing, score the policy and film one of its games, in runs/demo
	$(BIN)/python train.py --config orders --workers 2 --out runs/demo --overwrite
	$(BIN)/python evaluate.py --policy runs/demo --games 400
	$(BIN)/gridfound render --policy runs/demo --seed 1 --rule quarters=1 --out runs/demo/game.mp4

test: $(SETUP) ## Run the linters and the tests, side by side
	$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: $(SETUP) ## Run the tests alone
	$(BIN)/python $(PYTEST)

lint: $(SETUP) ## Run ruff, the import rules and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(SETUP) ## Sort imports and format the code
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .

test-clients: test-llm test-verifiers $(CLIENTS_SETUP) ## Test with five other trainers and Ray, on our oldest dependencies
	$(CLIENTS_VENV)/bin/python tests/clients/loopback.py $(CLIENTS_VENV)/bin/python $(PYTEST) \
		tests/clients tests/frameworks/test_torchrl.py $(OLDEST_TESTS) \
		$(addprefix --ignore ,$(LLM_TESTS) $(VERIFIERS_TESTS) $(SLOW_TO_COMPILE))

test-llm: $(LLM_SETUP) ## Test with Inspect, TRL and OpenEnv
	$(LLM_VENV)/bin/python tests/clients/loopback.py $(LLM_VENV)/bin/python -m pytest $(LLM_TESTS)

test-verifiers: $(VERIFIERS_SETUP) ## Test with verifiers
	$(VERIFIERS_VENV)/bin/python tests/clients/loopback.py $(VERIFIERS_VENV)/bin/python -m pytest \
		$(VERIFIERS_TESTS)

test-reference: $(SETUP) $(REFERENCE_SETUP) ## Check the track's statistics and JSON with rliable and marl-eval
	GRIDFOUND_PYTHON=$(abspath $(BIN))/python $(REFERENCE_VENV)/bin/python -m pytest tests/reference

test-frameworks: $(FRAMEWORKS_SETUP) ## Test with OpenSpiel, BenchMARL, JAX, W&B and MLflow
	$(FRAMEWORKS_VENV)/bin/python tests/clients/loopback.py $(FRAMEWORKS_VENV)/bin/python $(PYTEST) \
		tests/frameworks

test-core: $(CORE_SETUP) ## Test the game and its environments on the newest Python, without torch
	$(CORE_VENV)/bin/python $(PYTEST) @tests/core.txt

golden: $(SETUP) ## Rewrite the golden playthroughs, after a change to play that is meant
	cd tests && $(abspath $(BIN))/python -m properties.playthrough

soak: $(SETUP) ## Play a million games with bounds checks and the invariants on
	$(BIN)/python benchmarks/soak.py

bench: $(SETUP) $(PEERS_SETUP) ## Measure speed beside the peers, then start-up time and memory
	$(BIN)/python benchmarks/speed/compare.py --peers-python $(PEERS_VENV)/bin/python $(AGAINST)
	$(BIN)/python benchmarks/speed/footprint.py $(AGAINST)

llm: $(SETUP) $(LLM_SETUP) ## Play a short game with SmolLM2 behind a local server, in runs/llm
	$(BIN)/python benchmarks/language_model.py --transformers $(LLM_VENV)/bin/transformers

docs: $(SETUP) ## Rewrite the tables in the docs that come from the code or from results
	cd tests && $(abspath $(BIN))/python -m docs.generated

leaderboard: $(SETUP) ## Score every baseline, and rewrite docs/leaderboard.md
	$(BIN)/python benchmarks/leaderboard.py
	$(MAKE) docs

track: $(BASELINES:%=runs/track/%.json) ## Train and score the track's baselines. It resumes, and takes -j
	mkdir -p agents/gridfound_agents/track/baselines
	cp $^ agents/gridfound_agents/track/baselines
	$(BIN)/gridfound track --figure docs/images/track.png --marl-eval runs/track/marl-eval.json
	$(MAKE) docs

runs/track/%.json: | $(SETUP)
	$(BIN)/gridfound train --config $* --seeds 5 --out runs/track/$* --resume
	$(BIN)/gridfound track runs/track/$* --json $@ --alone --workers 1

clean: ## Remove the environments and the tools' caches, but not runs/
	rm -rf .venv .venv-* .mypy_cache .pytest_cache .ruff_cache dist

# $(call environment,PYTHON,PINS,WHAT[,VERSIONS]): install WHAT in the target's folder, made if it is new.
define environment
	@$(1) requirements/check_python.py $(or $(4),$(PINNED_FOR))
	test -x $(@D)/bin/pip || $(1) -m venv $(@D)
	$(@D)/bin/python -m pip install --no-compile --constraint $(2) $(3)
	@touch $@
endef

.venv/.ready: pyproject.toml requirements/pinned.txt
	$(call environment,$(PYTHON),requirements/pinned.txt,--editable '.[dev]')

.venv-clients/.ready: pyproject.toml requirements/clients.txt
	$(call environment,$(CLIENTS_PYTHON),requirements/clients.txt,$(CLIENTS) $(AGILERL_NEEDS),$(OLDEST_FOR))
	$(@D)/bin/python -m pip install --no-compile --no-deps --constraint requirements/clients.txt \
		agilerl agilerl-arena || { rm $@; exit 1; }

.venv-core/.ready: pyproject.toml requirements/pinned.txt | $(if $(CORE_PYTHON),,.venv-python/bin/python)
	$(call environment,$(or $(CORE_PYTHON),.venv-python/bin/python),requirements/pinned.txt,$(CORE))

.venv-python/bin/python:
	@command -v $(CONDA) >/dev/null || { echo "make test-core needs Python 3.13 or 3.14, or" \
		"micromamba, mamba or conda to install one. Or name one: CORE_PYTHON=PATH"; exit 1; }
	$(CONDA) create --yes --prefix $(abspath .venv-python) --override-channels --channel conda-forge python=3.14

.venv-peers/.ready: requirements/peers.txt
	$(call environment,$(PYTHON),requirements/peers.txt,catanatron envpool jax open_spiel pettingzoo pgx pygame-ce)

# marl-eval pins a pandas that has no wheels for our Pythons, and asks for a logging service's client.
.venv-reference/.ready: requirements/reference.txt
	$(call environment,$(CLIENTS_PYTHON),requirements/reference.txt,colorama colorcet pytest rliable,$(OLDEST_FOR))
	$(@D)/bin/python -m pip install --no-compile --no-deps --constraint requirements/reference.txt \
		id-marl-eval || { rm $@; exit 1; }

.venv-frameworks/.ready: pyproject.toml requirements/frameworks.txt
	$(call environment,$(PYTHON),requirements/frameworks.txt,$(FRAMEWORKS))

.venv-llm/.ready: pyproject.toml requirements/llm.txt
	$(call environment,$(PYTHON),requirements/llm.txt,$(LLM))

.venv-verifiers/.ready: pyproject.toml requirements/verifiers.txt
	$(call environment,$(PYTHON),requirements/verifiers.txt,--editable . verifiers pytest)
