# Two workers that share their connectors. Set the image and BOOTSTRAP_SERVERS, and create the
# two secrets; docs/deploying.md has the steps.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: binwire
spec:
  # A StatefulSet, for its stable names alone: the group knows a worker by its address, so one
  # that is back soon after a crash keeps its connectors. There is no volume to keep.
  serviceName: binwire-workers
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: binwire}
  template:
    metadata:
      labels: {app.kubernetes.io/name: binwire}
    spec:
      # SIGTERM drains the connectors, or gives up on a silent broker, within 20 s.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: binwire}
      containers:
        - name: binwire
          image: registry.example.com/binwire:1
          args: [start]
          ports:
            - {name: rest, containerPort: 8083}
          env:
            - {name: BOOTSTRAP_SERVERS, value: "kafka:9092"}
            - {name: GROUP_ID, value: binwire}
            - {name: CONFIG_STORAGE_TOPIC, value: binwire-configs}
            - {name: OFFSET_STORAGE_TOPIC, value: binwire-offsets}
            - {name: STATUS_STORAGE_TOPIC, value: binwire-status}
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: ADVERTISED_HOST_NAME, value: "$(POD_NAME).binwire-workers.$(POD_NAMESPACE).svc"}

            - name: CONNECT_REST_AUTH_USERNAME
              valueFrom: {secretKeyRef: {name: binwire-api, key: username}}
            - name: CONNECT_REST_AUTH_PASSWORD
              valueFrom: {secretKeyRef: {name: binwire-api, key: password}}
            # For: kubectl exec binwire-0 -- binwire status
            - {name: BINWIRE_USER, value: "$(CONNECT_REST_AUTH_USERNAME)"}
            - {name: BINWIRE_PASSWORD, value: "$(CONNECT_REST_AUTH_PASSWORD)"}

            # A connector writes "${dir:/etc/binwire/secrets:KEY}", which keeps that secret out of Kafka.
            - {name: CONNECT_CONFIG_PROVIDERS, value: dir}
            - {name: CONNECT_CONFIG_PROVIDERS_DIR_CLASS, value: org.apache.kafka.common.config.provider.DirectoryConfigProvider}
            - {name: CONNECT_CONFIG_PROVIDERS_DIR_PARAM_ALLOWED_PATHS, value: /etc/binwire/secrets}
          readinessProbe:
            httpGet: {path: /health, port: rest}
            periodSeconds: 5
            timeoutSeconds: 5
          # Not /health: that fails while Kafka is away, which the worker waits out and no restart cures.
          livenessProbe:
            tcpSocket: {port: rest}
            periodSeconds: 10
          # For a few busy connectors. Rows of many megabytes need more.
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/binwire/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: binwire-connectors, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
---
# The workers' own names. They call each other before they are ready, and while they drain.
apiVersion: v1
kind: Service
metadata:
  name: binwire-workers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: binwire}
  ports:
    - {name: rest, port: 8083}
---
# The console and the REST API. Any worker answers any call.
apiVersion: v1
kind: Service
metadata:
  name: binwire
spec:
  selector: {app.kubernetes.io/name: binwire}
  ports:
    - {name: rest, port: 8083}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: binwire
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: binwire}
