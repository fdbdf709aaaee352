version: "2"
run:
  build-tags: [e2e, bench, prove, live]
  timeout: 10m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gochecknoinits
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (io.ReadCloser).Close
    gocognit:
      min-complexity: 30
    staticcheck:
      # Scripts for the stand-in model read as Call(Use(...)).
      dot-import-whitelist: [interlock/internal/test/converse]
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments:
            - allowed-packages: [interlock/internal/test/converse]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [interlock]
