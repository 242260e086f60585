version: "2"

run:
  allow-parallel-runners: true

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - lll
    - misspell
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    rules:
      # Code that writes a file checks Close itself; a deferred call only cleans up.
      - linters: [errcheck]
        source: '^\s*defer '
      # A property test keeps its whole model in one function.
      - linters: [gocognit]
        path: _test\.go$

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    errorlint:
      comparison: false # system calls and io.Reader return their errors unwrapped
    gocognit:
      min-complexity: 22
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all, -QF1*, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022]

    depguard:
      rules:
        libgit2:
          files: [$all, "!${config-path}/git/odb/**"]
          deny:
            - { pkg: github.com/libgit2/git2go, desc: only git/odb uses libgit2 }
            - { pkg: C$, desc: only git/odb uses cgo }
        disk:
          files: ["${config-path}/git/**", "${config-path}/plumbing/**", "${config-path}/hooks/**", "!${config-path}/git/disk/**"]
          deny: [{ pkg: golang.org/x/sys, desc: file-system calls belong in git/disk }]
        git:
          files: ["${config-path}/git/**"]
          list-mode: lax
          allow: [viberevert/git]
          deny: [{ pkg: viberevert/, desc: git imports nothing else of ours }]
        rules:
          files: ["${config-path}/rules/**"]
          list-mode: lax
          allow: [viberevert/rules]
          deny: [{ pkg: viberevert/, desc: rules imports nothing else of ours }]
        plumbing:
          files: ["${config-path}/plumbing/**"]
          deny:
            - { pkg: viberevert/hooks, desc: plumbing imports only git and rules }
            - { pkg: viberevert/porcelain, desc: plumbing imports only git and rules }
        hooks:
          files: ["${config-path}/hooks/**"]
          deny: [{ pkg: viberevert/porcelain, desc: "hooks imports only git, plumbing and rules" }]
        gate:
          files:
            - ${config-path}/hooks/gate/**
            - ${config-path}/hooks/agents/**
            - ${config-path}/hooks/notice/**
            - ${config-path}/porcelain/cmd/viberevert-gate/**
            - ${config-path}/porcelain/resident/**
          deny:
            - { pkg: viberevert/git, desc: &slow the gate starts before every tool call and cannot afford it }
            - { pkg: viberevert/plumbing, desc: *slow }
            - { pkg: viberevert/rules/secrets, desc: *slow }
        browser:
          files: [$all, "!${config-path}/porcelain/ui/**", "!${config-path}/porcelain/cmd/viberevert-ui/**", "!${config-path}/test/**"]
          deny:
            - { pkg: charm.land, desc: &heavy hooks must not start the browser's libraries }
            - { pkg: github.com/charmbracelet, desc: *heavy }
            - { pkg: viberevert/porcelain/ui, desc: *heavy }
        test:
          files: ["${config-path}/test/**"]
          list-mode: lax
          allow: [viberevert/test]
          deny: [{ pkg: viberevert/, desc: test uses only the built programs }]
