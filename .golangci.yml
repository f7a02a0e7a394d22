version: "2"
run:
  build-tags: [harness]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      locale: ""
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      # A long literal stays whole, so that a search finds it, and a directive cannot be split.
      - linters: [lll]
        source: '"(\\.|[^"\\]){60,}"|`[^`]{60,}|//nolint'
      # It has prompts as people type them.
      - linters: [misspell]
        path: internal/search/chatter.go
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
