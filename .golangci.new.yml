# Rules for code that was written or changed since this file was added. `.ci/lint` applies them.
version: "2"

run:
  build-tags: [e2e]

linters:
  default: none
  enable: [gocyclo, lll]
  settings:
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 140
      tab-width: 1
  exclusions:
    rules:
      # A struct tag cannot be broken over lines.
      - linters: [lll]
        source: '`(arg|flag):"'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
