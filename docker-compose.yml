# MySQL, Kafka and binwire for trying things out, with the connector of examples/ running.
# The passwords are public and nothing is encrypted, so every port is on loopback only.
# examples/README.md has the commands to start them and to watch the events.
name: binwire

services:
  mysql:
    image: mysql:8.4
    command: [--gtid-mode=ON, --enforce-gtid-consistency=ON]
    environment:
      MYSQL_ROOT_PASSWORD: example
    volumes:
      - ./examples/mysql-init.sql:/docker-entrypoint-initdb.d/init.sql:ro
    ports:
      - 127.0.0.1:3306:3306
    healthcheck:
      # Over TCP, which the server opens only after it has run the init script.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 2s
      retries: 60

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:29092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:29092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    ports:
      - 127.0.0.1:9092:9092
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:29092", --list]
      interval: 5s
      retries: 30

  binwire:
    build: .
    command: [start, /etc/binwire/connector.json]
    # As for Debezium's image. docs/deploying.md lists the variables.
    environment:
      BOOTSTRAP_SERVERS: kafka:29092
      GROUP_ID: binwire
      CONFIG_STORAGE_TOPIC: binwire-configs
      OFFSET_STORAGE_TOPIC: binwire-offsets
      STATUS_STORAGE_TOPIC: binwire-status
      CONNECT_KEY_CONVERTER_SCHEMAS_ENABLE: "false"
      CONNECT_VALUE_CONVERTER_SCHEMAS_ENABLE: "false"
      # A worker is known to its group by its address, so that should outlast the container.
      ADVERTISED_HOST_NAME: binwire
      # Whoever reaches the port can manage connectors. On a network that others share, replace
      # this line by CONNECT_REST_AUTH_USERNAME and CONNECT_REST_AUTH_PASSWORD.
      CONNECT_REST_AUTH: none
    volumes:
      - ./examples:/etc/binwire:ro
      # For the temporary file of binwire verify, since the rest is read-only.
      - /tmp
    ports:
      - 127.0.0.1:8083:8083
    read_only: true
    # Enough to drain, or to give up on a silent broker.
    stop_grace_period: 20s
    restart: unless-stopped
    depends_on:
      mysql: {condition: service_healthy}
      kafka: {condition: service_healthy}
