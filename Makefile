# Each target works alone on a machine that has Go, git and make: what else it
# needs, scripts/tools.sh fetches into .tools/.

.PHONY: build dist demo test test-more test-live chaos race lint bench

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

# The stories build the program themselves, so a cached result could be stale.
CGO = 0
GO_TEST = CGO_ENABLED=$(CGO) go test -count=1 -parallel 4 -timeout 60m
# Each file of stories opens with its main one.
MAIN_STORIES = '^($(shell grep -hom 1 '^func Test[[:alnum:]]*' internal/stories/*_test.go | cut -c 6- | paste -sd '|' -))$$'

test:
	scripts/tools.sh $(TEST_TOOLS)
	$(GO_TEST) $$(go list ./... | grep -v /stories$$)
	$(GO_TEST) ./internal/stories -run $(MAIN_STORIES)

# The other stories on Gitea, and then those to which the forge matters on GitHub, with native stacks and without.
test-more:
	scripts/tools.sh $(TEST_TOOLS)
	$(GO_TEST) ./internal/stories -skip $(MAIN_STORIES)
	$(GO_TEST) ./internal/stories -forge=github
	$(GO_TEST) ./internal/stories -forge=github-chained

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
	GOFLAGS="$(GOFLAGS) -race" $(MAKE) test CGO=1

# The linter caches findings with their absolute paths, so a cache shared with another
# checkout of the same code would report that checkout's files.
lint:
	scripts/tools.sh golangci-lint
	go vet ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/.cache/golangci-lint .tools/bin/golangci-lint run ./...

# BENCH picks some by a pattern. The stories' own play a fixed number of rounds.
BENCH ?= .
bench:
	scripts/tools.sh gitea bwrap postgres
	CGO_ENABLED=0 go test -p 1 -run '^$$' -bench '$(BENCH)' -benchmem $$(go list ./... | grep -v /stories$$)
	CGO_ENABLED=0 go test -timeout 3h -run '^$$' -bench '$(BENCH)' -benchtime 1x -v ./internal/stories
