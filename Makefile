# Each target works alone on a machine that has Go, git and make: what else it
# needs, scripts/tools.sh fetches into .tools/.

.PHONY: build dist demo test test-live chaos race lint bench

TEST_TOOLS = gitea bwrap postgres claude codex gemini opencode rg gh github-description chromium

build:
	CGO_ENABLED=0 go build -o bin/wavestack ./cmd/wavestack

# Archives and Debian packages, into dist/. The packages need dpkg-deb.
dist:
	packaging/dist.sh

demo:
	scripts/tools.sh gitea bwrap
	CGO_ENABLED=0 go build -o bin/wavestack ./cmd/wavestack
	bin/wavestack demo

# The stories build the program themselves, so a cached result could be stale. On a
# small machine they may also outlast the default limit of ten minutes.
test:
	scripts/tools.sh $(TEST_TOOLS)
	CGO_ENABLED=0 go test -count=1 -parallel 4 -timeout 90m ./...
	CGO_ENABLED=0 go test -count=1 -parallel 4 -timeout 90m ./internal/stories -forge=github
	CGO_ENABLED=0 go test -count=1 -parallel 4 -timeout 90m ./internal/stories -forge=github-chained

# Creates and deletes public repositories on a real GitHub account. The variables
# that name the account are listed in docs/github.md.
test-live:
	CGO_ENABLED=0 go test -count=1 -timeout 4h -v -parallel 1 -run '^TestTheAdapterConformsLive$$' ./forge/github -live

# The long forms of the stories about kills, whose short forms are part of `make test`.
SEED ?= 1
chaos:
	scripts/tools.sh gitea bwrap postgres
	CGO_ENABLED=0 go test -count=1 -timeout 3h -v ./internal/stories -run 'Chaos|KilledBeforeAndAfter' -chaos -seed $(SEED)

# GOFLAGS also reaches the program that the stories build. The detector needs cgo.
race:
	scripts/tools.sh $(TEST_TOOLS)
	CGO_ENABLED=1 GOFLAGS="$(GOFLAGS) -race" go test -count=1 -timeout 3h ./...

# The linter caches findings with their absolute paths, so a cache shared with another
# checkout of the same code would report that checkout's files.
lint:
	scripts/tools.sh golangci-lint
	go vet ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/.cache/golangci-lint .tools/bin/golangci-lint run ./...

bench:
	scripts/tools.sh gitea bwrap postgres
	CGO_ENABLED=0 go test -timeout 40m -run '^$$' -bench . -benchmem ./...
