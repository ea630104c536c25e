BIN := node_modules/.bin
PYTHON_BIN := $(CURDIR)/.cache/python/bin
RUFF := $(PYTHON_BIN)/ruff
MEDIA_TESTS := test/unit/services/context-builder/frames test/unit/platform/ffmpeg
PACKAGES := node_modules/.package-lock.json

.PHONY: bench browser chaos cluster dashboards fixtures generate servers demo programs python-tools test test-cluster test-fast test-python test-stack test-release test-vllm lint format build ffmpeg

## Evaluates the calibration model and shows its curve.
demo: build ffmpeg
	@node dist/cli/main.js demo

## Lint, types and every test but those of test-release.
test:
	@$(MAKE) --no-print-directory -j2 build programs
	@# The cluster's tests mostly wait, so the others use the CPU that they leave.
	@$(MAKE) --no-print-directory -j2 --output-sync -o build -o python-tools test-cluster test-stack test-fast test-python NICE=nice

test-stack: build ffmpeg
	$(NICE) $(BIN)/vitest run --project stack

test-cluster: build
	$(BIN)/vitest run --project cluster

## The loop for development: lint, types and the tests that start no platform.
test-fast: lint ffmpeg
	$(NICE) $(BIN)/vitest run --project unit

test-python: build ffmpeg python-tools
	cd python && $(NICE) $(PYTHON_BIN)/pytest

## The slow checks: installs, S3, Kubernetes, Compose, Slurm and real training. Needs micromamba.
test-release: build ffmpeg servers browser python-tools
	@scripts/install-packages.sh setpriv:util-linux /usr/sbin/slurmctld:slurmctld /usr/sbin/slurmd:slurmd sbatch:slurm-client
	@scripts/install-release-tools.sh
	$(BIN)/vitest run --project release --exclude '**/tutorial.test.ts'
	@# PyTorch is many times slower when it shares the cores.
	$(BIN)/vitest run --project release tutorial
	@# Before 5.1, ffmpeg cannot copy chosen packets, and decodes each video whole.
	FFMPEG_PATH=.cache/ffmpeg-4.4/bin/ffmpeg $(BIN)/vitest run --project unit $(MEDIA_TESTS) --exclude '**/skim.test.ts'
	FFMPEG_PATH=.cache/ffmpeg-9.0/bin/ffmpeg $(BIN)/vitest run --project unit $(MEDIA_TESTS)

## Every delivery, and preflight's faults, on real vLLM with no GPU. RECORD=1 writes its replies down for `make test`.
test-vllm: build ffmpeg
	@scripts/install-packages.sh setpriv:util-linux
	@test/vllm/server/install.sh
	$(BIN)/vitest run --project vllm $(if $(RECORD),--update)

## Kafka, Postgres and the five services as local processes, until Ctrl+C.
cluster: build ffmpeg servers
	@node --import tsx scripts/cluster/main.ts

## The measured figures of docs/. Takes hours.
bench: build ffmpeg servers browser
	$(BIN)/tsx bench/item-grid.ts
	nice $(BIN)/tsx bench/evidence.ts
	nice $(BIN)/tsx bench/gates.ts
	nice $(BIN)/tsx bench/budget-intervals.ts
	nice $(BIN)/tsx bench/budget-gates.ts
	nice $(BIN)/tsx bench/audits.ts
	nice $(BIN)/tsx bench/ablation.ts
	nice $(BIN)/tsx bench/explain.ts
	nice $(BIN)/tsx bench/position-diagnostics.ts
	nice $(BIN)/tsx bench/early-stop.ts
	nice $(BIN)/tsx bench/drift.ts
	node --import tsx bench/cluster.ts
	@scripts/install-packages.sh /usr/bin/time:time
	node --import tsx bench/speed/main.ts

## The fault test at length: ten rounds. SEED=n gives another schedule.
chaos: build ffmpeg servers
	CHAOS_ROUNDS=10 CHAOS_SEED=$(SEED) $(BIN)/vitest run test/cluster/chaos.test.ts

## Writes deploy/grafana/dashboards/ from deploy/grafana/source/.
dashboards: $(PACKAGES)
	$(BIN)/tsx deploy/grafana/source/main.ts
	$(BIN)/biome format --write deploy/grafana/dashboards

## Writes docs/reference/ and the Python package's types from the code.
generate: build
	$(BIN)/tsx scripts/generate.ts

## Writes test/fixtures/VERSION/, which every later version must open. FORCE=1 overwrites it.
fixtures: build ffmpeg servers
	node --import tsx scripts/fixtures/main.ts $(if $(FORCE),--force)

lint: build python-tools
	$(NICE) $(BIN)/tsc -p tsconfig.tools.json
	$(NICE) $(BIN)/biome ci --error-on-warnings .
	$(NICE) $(BIN)/depcruise calibration cli client core platform protos server services views web
	$(BIN)/buf lint protos
	$(RUFF) check --quiet . && $(RUFF) format --quiet --check .
	cd python && $(NICE) $(PYTHON_BIN)/mypy

format: $(PACKAGES) python-tools
	$(BIN)/biome check --write .
	$(RUFF) check --quiet --fix . && $(RUFF) format --quiet .

build: $(PACKAGES)
	@npm run --silent build

# One after another, since apt-get takes a lock.
programs:
	@MAKEFLAGS= $(MAKE) --no-print-directory ffmpeg servers browser python-tools

python-tools:
	@scripts/install-python-tools.sh

ffmpeg:
	@scripts/install-packages.sh ffmpeg:ffmpeg

browser:
	@command -v google-chrome >/dev/null || scripts/install-packages.sh chromium:chromium

servers:
	@scripts/install-packages.sh '/usr/lib/postgresql/*/bin/postgres:postgresql' setpriv:util-linux openssl:openssl /usr/sbin/pgbouncer:pgbouncer prometheus:prometheus
	@# Part of the prometheus package before Debian 13.
	@scripts/install-packages.sh promtool:promtool
	@scripts/cluster/install-kafka.sh

$(PACKAGES): package-lock.json
	@echo "Installing the npm packages into node_modules/"
	@npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
