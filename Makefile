BIN := node_modules/.bin
PACKAGES := node_modules/.package-lock.json

.PHONY: demo test test-fast lint format build ffmpeg

## Evaluates the calibration model and shows its curve.
demo: build ffmpeg
	@node dist/cli/main.js demo

## Lint, types and every test.
test: lint build ffmpeg
	$(BIN)/vitest run

## The loop for development: lint, types and the tests that start no platform.
test-fast: lint build ffmpeg
	$(BIN)/vitest run --project unit

lint: $(PACKAGES)
	$(BIN)/biome ci --error-on-warnings .
	$(BIN)/buf lint protos

format: $(PACKAGES)
	$(BIN)/biome check --write .

build: $(PACKAGES)
	@npm run --silent build

ffmpeg:
	@scripts/install-packages.sh ffmpeg:ffmpeg

$(PACKAGES): package-lock.json
	@echo "Installing the npm packages into node_modules/"
	@npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
