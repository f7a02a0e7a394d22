VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
GRAPHIQL = internal/server/graphiql/assets
# The docs and what they link to, which go in each release archive.
MANUAL = README.md CHANGELOG.md docs schema.graphql deploy internal/client/install/skill/references/cli.md

.PHONY: run build test test-short test-provider test-model test-race test-harness test-conformance lint generate verify migration bench-data bench soak dist

# Serves on 127.0.0.1:7411. ARGS holds more flags.
run: build
	bin/skillgraph serve $(ARGS)

build: $(GRAPHIQL)/graphiql.min.js
	$(BUILD) -o bin/ ./cmd/skillgraph

# The versions are those in graphiql.go, whose hashes the browser checks.
$(GRAPHIQL)/graphiql.min.js: internal/server/graphiql/graphiql.go
	@work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	if (cd "$$work" && npm pack --silent graphiql@4.1.2 react@18.3.1 react-dom@18.3.1 >/dev/null && for p in *.tgz; do tar xzf "$$p"; done); then \
		cd "$$work/package" && cp umd/react.production.min.js umd/react-dom.production.min.js graphiql.min.css graphiql.min.js "$(CURDIR)/$(GRAPHIQL)"; \
	else echo "npm could not fetch GraphiQL, so /graphiql will load it from a CDN" >&2; fi

# Needs only Go. Tests that need PostgreSQL or Chromium run where those are found: see docs/development.md.
test:
	go test -timeout 30m ./...

# Leaves out the tests that need another process: the built program, PostgreSQL or Chromium.
test-short:
	go test -short ./...

# Installs the OpenID Connect provider that the tests of single sign-on need.
test-provider:
	cd tests/provider && npm install --silent --ignore-scripts --no-package-lock

# Downloads the embedding model that the tests of matching by meaning need. Your own registry is not touched.
test-model:
	XDG_DATA_HOME='$(CURDIR)/bin/test-model' go run ./cmd/skillgraph serve --own --embeddings-model all-MiniLM-L6-v2 >/dev/null

# The black-box tests that are picked run their servers in the test's own process, where the detector sees them.
test-race:
	go test -race -timeout 30m ./internal/server/catalog ./internal/server/embed ./internal/server/registry ./internal/server/usage ./internal/search ./internal/server/console
	go test -race -timeout 30m ./tests -run 'Socket|Subscri|Reader|Shutdown|Cache|Private'

test-harness:
	tests/harness/run

test-conformance: build
	cd tests/conformance && npm install --silent --no-package-lock && node --test

lint:
	go build ./...
	golangci-lint run
	cd internal/client/install/plugins && npm install --silent --ignore-scripts --no-package-lock && npx tsc

generate:
	go generate ./ent ./graph ./internal/client ./cmd/...

# Fails if generating, or tidying go.mod, changes any file.
verify:
	@sums() { git ls-files -z --cached --others --exclude-standard | xargs -0 cksum; } && before=$$(sums) && \
	$(MAKE) --no-print-directory generate && go mod tidy && \
	if [ "$$before" != "$$(sums)" ]; then git status --short; echo "generated files were stale; commit the new ones" >&2; exit 1; fi

# Writes the next migration for both engines, after a change in ent/schema: make migration NAME=add_labels
migration: generate
	go test ./internal/server/store -run Describes -migration $(NAME)

# Fills DATA with the public data that docs/matching.md describes. It needs git, and a few GB.
bench-data:
	go run ./tests/bench/makedata '$(or $(DATA),$(error name a folder with DATA=DIR))'

# ONLY picks benchmarks by name. A release has no cgo, which slows a program's start.
bench:
	CGO_ENABLED=0 go test ./tests/bench -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 1h -data '$(abspath $(DATA))' $(ARGS)

soak:
	$(MAKE) bench ONLY=Soak ARGS='-soak 10m'

dist: $(GRAPHIQL)/graphiql.min.js $(MANUAL)
	rm -rf dist
	for platform in $(PLATFORMS); do \
		name=skillgraph-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o dist/$$name/ ./cmd/skillgraph && \
		tar -cf - $(MANUAL) | tar -xf - -C dist/$$name && tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit 1; \
	done
	cd dist && { sha256sum *.tar.gz 2>/dev/null || shasum -a 256 *.tar.gz; } > SHA256SUMS
