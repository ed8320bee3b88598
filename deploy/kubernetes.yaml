# Three nodes, each with a volume of its own. docs/guides/containers.md has the steps.
apiVersion: v1
kind: ConfigMap
metadata:
  name: spillway
data:
  spillway.properties: |
    host = 0.0.0.0
    httpPort = 8161
    logFormat = json
    keyStore = /run/spillway/keys.p12
    keyStorePassword = ${file:/run/spillway/store-password}

    cluster.members = spillway-0=spillway-0.spillway:7616, spillway-1=spillway-1.spillway:7616, spillway-2=spillway-2.spillway:7616
    cluster.listen = 0.0.0.0:7616
    cluster.keyStore = /run/spillway/keys.p12
    cluster.keyStorePassword = ${file:/run/spillway/store-password}
    cluster.trustStore = /run/spillway/trust.p12
    cluster.trustStorePassword = changeit

    users.admin = ${file:/run/spillway/admin-password}
    rights.admin.manage = >
    users.app = ${file:/run/spillway/app-password}
    rights.app.send = >
    rights.app.consume = >
    users.prometheus = ${file:/run/spillway/prometheus-password}
    rights.prometheus.view = >
---
apiVersion: v1
kind: Service
metadata:
  name: spillway
spec:
  clusterIP: None
  # A node becomes ready only after it has reached the others by these names.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: spillway}
  ports:
    - {name: clients, port: 61616}
    - {name: https, port: 8161}
    - {name: cluster, port: 7616}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spillway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: spillway}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: spillway
spec:
  serviceName: spillway
  replicas: 3
  # The first node cannot become ready alone.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: spillway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: spillway}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        # Two nodes on one machine would lose their majority with it.
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: spillway}
      containers:
        - name: spillway
          image: spillway:1.0.0
          command:
            - sh
            - -c
            - spillway cluster init --if-new /etc/spillway/spillway.properties && exec spillway start /etc/spillway/spillway.properties
          env:
            - name: SPILLWAY_CLUSTER_NODE
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: SPILLWAY_HTTP_HOST_NAMES
              value: $(SPILLWAY_CLUSTER_NODE).spillway
            # For the commands that kubectl exec runs.
            - name: SPILLWAY_URL
              value: failover:(ssl://spillway-0.spillway:61616,ssl://spillway-1.spillway:61616,ssl://spillway-2.spillway:61616)?trustStore=/run/spillway/trust.p12&trustStorePassword=changeit
            - {name: SPILLWAY_USER, value: admin}
            - {name: SPILLWAY_PASSWORD_FILE, value: /run/spillway/admin-password}
          ports:
            - {name: clients, containerPort: 61616}
            - {name: https, containerPort: 8161}
            - {name: cluster, containerPort: 7616}
          startupProbe:
            httpGet: {path: /health/live, port: https, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health/live, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/spillway}
            - {name: settings, mountPath: /etc/spillway, readOnly: true}
            - {name: secrets, mountPath: /run/spillway, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: spillway}}
        - {name: secrets, secret: {secretName: spillway}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
