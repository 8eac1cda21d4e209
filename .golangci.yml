version: "2"

run:
  tests: true
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofumpt]
  settings:
    gofumpt:
      # With no dot in its name, the module would be taken for the standard library.
      module-path: wavestack

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling]

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point one way: cmd → bot → pipeline → stack → forge.
    # A name that ends in $ is that package alone; any other includes those below it.
    depguard:
      rules:
        bot:
          files: ["${base-path}/bot/**"]
          deny:
            - &cmd {pkg: wavestack/cmd, desc: "imports point one way: cmd → bot → pipeline → stack → forge"}
        pipeline:
          files: ["${base-path}/pipeline/**"]
          deny:
            - *cmd
            - &bot {<<: *cmd, pkg: wavestack/bot}
        below-pipeline:
          files: ["${base-path}/pipeline/*/**"]
          deny:
            - {pkg: wavestack/pipeline$, desc: "the conductor uses its parts, and never the other way round"}
        stack:
          files: ["${base-path}/stack/**"]
          deny:
            - *cmd
            - *bot
            - &pipeline {<<: *cmd, pkg: wavestack/pipeline}
        forge:
          files: ["${base-path}/forge/**"]
          deny:
            - *cmd
            - *bot
            - *pipeline
            - &stack {<<: *cmd, pkg: wavestack/stack}
        trust:
          files: ["${base-path}/internal/trust/**"]
          deny:
            - *cmd
            - *bot
            - *pipeline
            - *stack
            - {pkg: wavestack/forge/, desc: "trust knows the forge's interface, and no adapter"}
        foundations:
          files: ["${base-path}/config/**", "${base-path}/internal/git/**", "${base-path}/internal/sandbox/**"]
          deny:
            - *cmd
            - *bot
            - *pipeline
            - *stack
            - {pkg: wavestack/forge, desc: "config, git and sandbox import none of the layers above them"}
