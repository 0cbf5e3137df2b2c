version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, copyloopvar, intrange, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    rules:
      # Closing what was only read has no error worth handling.
      - linters: [errcheck]
        source: "defer .*\\.Close\\(\\)"
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
