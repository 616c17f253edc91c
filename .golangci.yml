version: "2"

run:
  timeout: 10m

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      # Imports run one way: icd -> cl -> hw and compiler -> target and internal.
      rules:
        icd:
          files: ["**/icd/**", "!$test"]
          deny:
            - {pkg: gocl/compiler, desc: icd holds no OpenCL behaviour and goes through cl}
            - {pkg: gocl/hw, desc: icd holds no OpenCL behaviour and goes through cl}
        cl:
          files: ["**/cl/**"]
          deny:
            - {pkg: gocl/icd, desc: cl knows nothing of the C boundary}
        hw:
          files: ["**/hw/**", "!$test", "!**/hw/contract/**"]
          deny:
            - {pkg: gocl/icd, desc: drivers know nothing of OpenCL}
            - {pkg: gocl/cl, desc: drivers know nothing of OpenCL}
            - {pkg: gocl/compiler, desc: hw and compiler share only package target}
        compiler:
          files: ["**/compiler/**", "!$test"]
          deny:
            - {pkg: gocl/icd, desc: the compiler knows nothing of the runtime}
            - {pkg: gocl/cl, desc: the compiler knows nothing of the runtime}
            - {pkg: gocl/hw, desc: hw and compiler share only package target}
        leaves:
          files: ["**/target/**", "**/internal/settings/**", "**/internal/logging/**", "**/internal/futex/**"]
          deny:
            - {pkg: gocl/icd, desc: this package is a leaf}
            - {pkg: gocl/cl, desc: this package is a leaf}
            - {pkg: gocl/hw, desc: this package is a leaf}
            - {pkg: gocl/compiler, desc: this package is a leaf}
    gocritic:
      disabled-checks:
        - dupSubExpr # fires on the code that cgo writes
        - ifElseChain
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [errcheck]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
