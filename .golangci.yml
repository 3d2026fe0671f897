version: "2"

run:
  build-tags: [faults, huge, peers, profile]

linters:
  default: none
  enable:
    - depguard    # keeps the Kafka client and the tests in their places
    - errcheck    # a dropped error can be a dropped row
    - errorlint   # retry or stop is decided through wrapped errors
    - govet       # copied locks, lost cancels, wrong format verbs
    - ineffassign # usually an error that was overwritten
    - revive      # package docs, and doc comments on exports
    - staticcheck # misuse of the standard library
    - unused      # no dead code

  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments

    depguard:
      rules:
        kafka-go:
          files: ["$all", "!${base-path}/internal/kafka/**", "!${base-path}/examples/**", "!${base-path}/test/**"]
          deny:
            - pkg: github.com/segmentio/kafka-go
              desc: only internal/kafka speaks to the Kafka client
        test-support:
          files: ["$all", "!$test", "!${base-path}/test/**"]
          deny:
            - pkg: github.com/binwire/binwire/test
              desc: the product does not depend on its tests

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
