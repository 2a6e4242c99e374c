version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, nolintlint, unconvert]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
