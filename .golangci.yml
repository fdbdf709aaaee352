version: "2"
run:
  build-tags: [e2e, bench, prove, live]
  timeout: 10m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - exhaustruct_v5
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
    # Imports go one way: base < contract < domain < state < {tool, functions, aws} < local < prove < cli.
    # Each rule allows what is below it, and denies the rest of this module. Tests may reach upwards.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "**/shared/{actor,fault,money}/*", "!$test"]
          deny: [{pkg: interlock/, desc: the base layer imports only itself}]
          allow: [interlock/internal/base/, interlock/shared/fault$]
        contract:
          list-mode: lax
          files: ["**/shared/contract/*", "!$test"]
          deny: [{pkg: interlock/, desc: a contract imports only the base layer}]
          allow: [interlock/internal/base/, interlock/shared/actor$, interlock/shared/fault$, interlock/shared/money$]
        domain:
          list-mode: lax
          files: ["**/internal/domain/**", "**/shared/client/api/*", "!$test"]
          deny:
            - {pkg: interlock/, desc: the domain imports only contracts and the base layer}
            - {pkg: github.com/aws/, desc: the domain is pure}
            - {pkg: net/http, desc: the domain is pure}
          allow:
            - interlock/internal/base/
            - interlock/internal/domain/
            - interlock/shared/actor$
            - interlock/shared/contract$
            - interlock/shared/fault$
            - interlock/shared/money$
        state:
          list-mode: lax
          files: ["**/internal/state/**", "!$test"]
          deny:
            - {pkg: interlock/, desc: state imports only the domain and what is below it}
            - {pkg: github.com/aws/, desc: state reaches AWS through a port}
          allow:
            - interlock/internal/base/
            - interlock/internal/domain/
            - interlock/internal/state/
            - interlock/shared/actor$
            - interlock/shared/contract$
            - interlock/shared/fault$
            - interlock/shared/money$
        deployed:
          list-mode: lax
          files: ["**/internal/{aws,declared}/**", "**/functions/**", "**/shared/{awsclient,client,rest,stripeclient,tool,tool/declared,tool/standin}/*", "!$test"]
          deny:
            - {pkg: interlock/internal/local/, desc: what is deployed does not link the local runtime}
            - {pkg: interlock/internal/prove/, desc: what is deployed does not link the proofs}
            - {pkg: interlock/internal/cli/, desc: what is deployed does not link the CLI}
        local:
          list-mode: lax
          files: ["**/internal/local/**", "**/shared/tool/serve/*", "!$test"]
          deny:
            - {pkg: interlock/internal/prove/, desc: the proofs are above the local runtime}
            - {pkg: interlock/internal/cli/, desc: the CLI is above the local runtime}
        prove:
          list-mode: lax
          files: ["**/internal/prove/**", "**/shared/tool/tooltest/*", "!$test"]
          deny: [{pkg: interlock/internal/cli/, desc: the CLI is above the proofs}]
        product:
          list-mode: lax
          files: ["!**/internal/test/**", "!$test"]
          deny: [{pkg: interlock/internal/test/, desc: only tests use the test kit}]
        # This holds for the engine's tests too.
        samples:
          list-mode: lax
          files:
            - "**/internal/{base,domain,state,aws,declared,local,prove}/**"
            - "**/internal/test/{bank,converse,rig,simulation,storetest,testkit}/**"
            - "**/functions/{api,approve,chat,release,sweep,turn}/*/**"
            - "**/shared/{actor,awsclient,client,contract,fault,money,rest,stripeclient,tool}/**"
          deny: &samples
            - {pkg: interlock/agents$, desc: only a main and the sample shop know the samples}
            - {pkg: interlock/functions$, desc: only a main and the sample shop know the samples}
            - {pkg: interlock/functions/tool-, desc: only a main and the sample shop know the samples}
            - {pkg: interlock/internal/cli/shop, desc: only a main and the sample shop know the samples}
            - {pkg: interlock/internal/test/shoprig, desc: only a main and the sample shop know the samples}
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!**/internal/cli/shop/**", "!$test"]
          deny: *samples
    # A new kind of event must be handled wherever there is no default, and a new route must be given its handler.
    exhaustive:
      check: [switch, mapliteral]
      default-signifies-exhaustive: true
    exhaustruct_v5:
      explicit-mode: true
      enforce-patterns: ['^interlock/shared/client/api\.Routes$']
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/internal/test/lint/rules.go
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
  exclusions:
    rules:
      # Most maps are meant to have only some keys. The one behind Event.Kind is not.
      - {linters: [exhaustive], text: missing keys in map literal, path-except: internal/domain/run/event\.go}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [interlock]
