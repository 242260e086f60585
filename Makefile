# docs/install.md describes the targets.

PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= share/zsh/site-functions
export GO ?= go

# git2go compiles only against libgit2 1.5: debian (linked statically), system or conda.
ifndef LIBGIT2
LIBGIT2 := $(shell .ci/libgit2-source)
endif
export LIBGIT2

GIT2GO := github.com/libgit2/git2go/v34
DEBIAN_GIT2GO := /usr/share/gocode/src/$(GIT2GO)
DEST := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

export GOFLAGS := $(shell $(GO) env GOFLAGS 2>/dev/null) -trimpath
ifneq ($(LIBGIT2),debian)
GOFLAGS += -tags=libgit2_shared
endif
ifeq ($(LIBGIT2),conda)
CONDA_LIB := $(CURDIR)/.tools/libgit2/lib
ORIGIN := $(if $(filter Darwin,$(shell uname)),@loader_path,$$ORIGIN)
export PKG_CONFIG_PATH := $(CONDA_LIB)/pkgconfig
# Go's cache ignores what pkg-config answers, but not this.
export CGO_LDFLAGS := '-L$(CONDA_LIB)'
PROGRAM_RPATH := -extldflags=-Wl,-rpath,$(ORIGIN)/../lib/viberevert,-rpath,$(ORIGIN)/../.tools/libgit2/lib
TEST_RPATH := -ldflags '-extldflags=-Wl,-rpath,$(CONDA_LIB)'
endif

.PHONY: all build-tools tools bench-tools demo picture test test-sha256 test-monitor test-agents cover lint cross bench install uninstall dist dist-test clean tidy

all: go.work
	CGO_ENABLED=1 $(GO) build $(COVER_FLAGS) -ldflags '$(strip -s -w $(PROGRAM_RPATH))' -o bin/ ./porcelain/cmd/git-viberevert ./porcelain/cmd/viberevert-ui
	CGO_ENABLED=0 $(GO) build $(COVER_FLAGS) -ldflags '-s -w' -o bin/ ./porcelain/cmd/viberevert-gate
	@test -L bin/viberevert || ln -sf git-viberevert bin/viberevert
	@bin/git-viberevert __manual bin/man/man1

# Debian's copy of git2go stands in for the module. Without it, go.mod applies as it is.
go.work: | build-tools
	@test ! -d $(DEBIAN_GIT2GO) || printf 'go 1.26.0\n\nuse .\n\nreplace $(GIT2GO) => $(DEBIAN_GIT2GO)\n' > $@

build-tools:
	@.ci/need build

tools: build-tools
	@.ci/need test

bench-tools: tools
	@.ci/need bench

demo: all
	@PATH="$(CURDIR)/bin:$$PATH" test/demo

picture: all
	$(GO) test -count=1 ./test -run TestUIPicture -picture "$(CURDIR)/docs/ui.svg"

# A test that lacks one of `make tools` is skipped, and the report names it.
TEST := $(GO) run ./test/report $(GO) test -json $(TEST_RPATH)

test: all
	$(TEST) -count=1 -timeout 30m ./...

test-agents: all
	@.ci/need agents
	$(GO) test -count=1 -timeout 30m -parallel 2 ./test/agents -agents $(AGENTS)

test-sha256: all
	$(TEST) -count=1 -timeout 30m ./test -run TestSHA256Scripts -sha256 .

# The scripts and the conversations again, with git's file monitor and a resident recorder in trees of any size.
test-monitor: tools all
	$(TEST) -count=1 -timeout 30m ./test -run 'TestScripts|TestRollbackTakesOnlyTheAgentsWork' -monitor

# The tests in ./test build the programs through `make`, which sees COVER_FLAGS. The last line builds them plain again.
COVERAGE := $(CURDIR)/bin/coverage
COVER_RUN ?= .
cover: go.work
	rm -rf "$(COVERAGE)" && mkdir -p "$(COVERAGE)/data"
	COVER_FLAGS='-cover -covermode=set' GOCOVERDIR="$(COVERAGE)/data" \
		$(GO) test -count=1 -timeout 60m -run '$(COVER_RUN)' ./test
	$(if $(filter .,$(COVER_RUN)),$(GO) test $(TEST_RPATH) -count=1 -cover -covermode=set \
		./git/... ./hooks/... ./plumbing/... ./porcelain/... ./rules/... -args -test.gocoverdir="$(COVERAGE)/data")
	$(GO) tool covdata textfmt -i "$(COVERAGE)/data" -o "$(COVERAGE)/profile"
	$(GO) tool covdata percent -i "$(COVERAGE)/data"
	@$(MAKE) --silent all

# The linter needs absolute paths from its cache and from Go's, so it shares neither with another checkout.
# Without -trimpath, Go keeps the checkouts apart.
lint: tools go.work cross
	$(GO) vet ./...
	GOFLAGS='$(filter-out -trimpath,$(GOFLAGS))' GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" \
		.tools/conda/bin/golangci-lint run
	.tools/conda/bin/actionlint

cross: go.work
	GOOS=darwin CGO_ENABLED=1 CC='"$(CURDIR)/.ci/cross-cc"' $(GO) vet ./...

bench: bench-tools all
	$(GO) run ./test/bench $(BENCH)

# After `make && sudo make install`, root must not build again in the user's checkout.
install: $(if $(and $(SUDO_USER),$(wildcard bin/git-viberevert)),,all)
	@cd bin && for file in git-viberevert viberevert-gate viberevert-ui; do $(call put,755,$$file,bin/$$file); done
	@cd bin/man/man1 && for file in *.1; do $(call put,644,$$file,share/man/man1/$$file); done
	@$(call put,644,porcelain/completion/git-viberevert.bash,share/bash-completion/completions/git-viberevert)
	@$(call put,644,porcelain/completion/git-viberevert.fish,share/fish/vendor_conf.d/git-viberevert.fish)
	@$(call put,644,porcelain/completion/git-viberevert.zsh,$(ZSH_COMPLETIONS)/_git-viberevert)
	@for name in $(ALIASES); do ln -sf "git-$${name##*/}" "$(DEST)/$$name" || exit; done
ifeq ($(LIBGIT2),conda)
	@install -d "$(DEST)/lib/viberevert"
	@cd "$(CONDA_LIB)" && find . -maxdepth 1 ! -name '*.a' | grep -E '/lib(git2|ssh2|ssl|crypto|pcre2-8|iconv|z)\.' | \
		tar -cf - -T - | tar -xof - -C "$(DEST)/lib/viberevert"
endif
	@echo "Installed into $(DEST). Its bin folder must be on PATH."

# put installs a file: mode, source, path under the prefix.
put = install -d "$$(dirname "$(DEST)/$3")" && install -m $1 "$2" "$(DEST)/$3" || exit
ALIASES := bin/viberevert share/man/man1/viberevert.1 share/bash-completion/completions/viberevert

uninstall:
	cd "$(DEST)" && rm -rf lib/viberevert && rm -f bin/git-viberevert bin/viberevert-gate bin/viberevert-ui $(ALIASES) \
		share/man/man1/git-viberevert*.1 share/bash-completion/completions/git-viberevert \
		share/fish/vendor_conf.d/git-viberevert.fish $(ZSH_COMPLETIONS)/_git-viberevert

dist: all
	@.ci/need dist
	@.ci/packages/build

dist-test: dist
	@.ci/need dist-test
	@.ci/packages/test

clean:
	rm -rf bin dist go.work go.work.sum

# `go mod tidy` ignores go.work, so it gets the replacement for the time of the call.
tidy:
	$(GO) mod edit -replace $(GIT2GO)=$(DEBIAN_GIT2GO)
	GOWORK=off $(GO) mod tidy; status=$$?; $(GO) mod edit -dropreplace $(GIT2GO); exit $$status
	printf '%s\n' '$(GIT2GO) v34.0.0 h1:UKoUaKLmiCRbOCD3PtUi2hD6hESSXzME/9OUZrGcgu8=' \
		'$(GIT2GO) v34.0.0/go.mod h1:blVco2jDAw6YTXkErMMqzHLcAjKkwF0aWIRHBqiJkZ0=' | LC_ALL=C sort -u -o go.sum - go.sum
