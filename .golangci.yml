version: "2"

run:
  build-tags: [faults, huge, peers]

linters:
  default: none
  enable:
    - depguard    # holds the direction of imports, below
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

        # The packages, from the leaves up. Each may import only those before it.
        leaves:
          files: ["${base-path}/internal/fault/*.go", "${base-path}/internal/certs/*.go", "${base-path}/internal/config/*/*.go", "!$test"]
          list-mode: lax
          deny: &upward
            - pkg: github.com/binwire/binwire/
              desc: imports run one way, see docs/architecture.md
        config:
          files: ["${base-path}/internal/config/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&fault github.com/binwire/binwire/internal/fault$,
            &certs github.com/binwire/binwire/internal/certs$,
            &javaregex github.com/binwire/binwire/internal/config/javaregex$,
            &javadate github.com/binwire/binwire/internal/config/javadate$,
            &script github.com/binwire/binwire/internal/config/script$]
        mysql:
          files: ["${base-path}/internal/mysql/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script,
            &config github.com/binwire/binwire/internal/config$]
        doctor:
          files: ["${base-path}/internal/doctor/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config,
            &mysql github.com/binwire/binwire/internal/mysql$]
        schemas:
          files: ["${base-path}/schemas/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql,
            &doctor github.com/binwire/binwire/internal/doctor$]
        registry:
          files: ["${base-path}/schemas/registry/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor,
            &schemas github.com/binwire/binwire/schemas$]
        ddl:
          files: ["${base-path}/schemas/ddl/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas,
            &registry github.com/binwire/binwire/schemas/registry$]
        offsets:
          files: ["${base-path}/offsets/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry,
            &ddl github.com/binwire/binwire/schemas/ddl$]
        login:
          files: ["${base-path}/internal/kafka/login/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl,
            &offsets github.com/binwire/binwire/offsets$]
        kafka:
          files: ["${base-path}/internal/kafka/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets,
            &login github.com/binwire/binwire/internal/kafka/login$]
        takeover:
          files: ["${base-path}/internal/takeover/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login,
            &kafka github.com/binwire/binwire/internal/kafka$]
        shape:
          files: ["${base-path}/internal/shape/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka,
            &takeover github.com/binwire/binwire/internal/takeover$]
        transform:
          files: ["${base-path}/internal/transform/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover,
            &shape github.com/binwire/binwire/internal/shape$]
        envelope:
          files: ["${base-path}/envelope/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            &transform github.com/binwire/binwire/internal/transform$]
        flink:
          files: ["${base-path}/internal/flink/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform,
            &envelope github.com/binwire/binwire/envelope$]
        rowimage:
          files: ["${base-path}/internal/binlog/rowimage/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope,
            &flink github.com/binwire/binwire/internal/flink$]
        binlog:
          files: ["${base-path}/internal/binlog/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink,
            &rowimage github.com/binwire/binwire/internal/binlog/rowimage$]
        snapshot:
          files: ["${base-path}/internal/snapshot/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage,
            &binlog github.com/binwire/binwire/internal/binlog$]
        agenda:
          files: ["${base-path}/internal/snapshot/agenda/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog,
            &snapshot github.com/binwire/binwire/internal/snapshot$]
        connector:
          files: ["${base-path}/connector/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog, *snapshot,
            &agenda github.com/binwire/binwire/internal/snapshot/agenda$]
        kafkasink:
          files: ["${base-path}/connector/kafkasink/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog, *snapshot, *agenda,
            &connector github.com/binwire/binwire/connector$]
        signals:
          files: ["${base-path}/internal/signals/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog, *snapshot, *agenda, *connector,
            &kafkasink github.com/binwire/binwire/connector/kafkasink$]
        worker:
          files: ["${base-path}/internal/worker/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog, *snapshot, *agenda, *connector, *kafkasink,
            &signals github.com/binwire/binwire/internal/signals$]
        rest:
          files: ["${base-path}/internal/rest/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog, *snapshot, *agenda, *connector, *kafkasink, *signals,
            &worker github.com/binwire/binwire/internal/worker$]
        cli:
          files: ["${base-path}/internal/cli/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*fault, *certs, *javaregex, *javadate, *script, *config, *mysql, *doctor, *schemas, *registry, *ddl, *offsets, *login, *kafka, *takeover, *shape,
            *transform, *envelope, *flink, *rowimage, *binlog, *snapshot, *agenda, *connector, *kafkasink, *signals, *worker,
            &rest github.com/binwire/binwire/internal/rest$]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
