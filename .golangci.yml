version: "2"

run:
  build-tags: [realagents]

linters:
  default: standard
  enable:
    - errorlint
    - exhaustive
    - gochecknoinits
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/nightlane/nightlane]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
