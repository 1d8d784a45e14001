version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      # Printing to a terminal and closing what was only read cannot usefully fail.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
    misspell:
      ignore-rules:
        - cancelled
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: unexported-return
        - name: unused-parameter
        - name: var-naming
  exclusions:
    rules:
      # Tests misspell on purpose, to draw a did-you-mean.
      - path: _test\.go
        linters: [misspell]
      # The library still honours the deprecated Launch for the programs that set it.
      - path: ^resolve/(review|loop)/
        linters: [staticcheck]
        text: 'SA1019: .*\.Launch is deprecated'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
