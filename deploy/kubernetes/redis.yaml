# One Redis, with no replica: while its pod moves, the API answers 503. It has no disruption budget,
# which for a single pod would only block the draining of its node.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vingtun-redis
spec:
  replicas: 1
  serviceName: vingtun-redis
  selector:
    matchLabels: {app: vingtun, process: redis}
  template:
    metadata:
      labels: {app: vingtun, process: redis}
    spec:
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8
          command:
            - redis-server
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --maxmemory-policy
            - noeviction
            # Under half of the limit below: rewriting the file can take as much again.
            - --maxmemory
            - 900mb
            - --save
            - ""
            - --requirepass
            - $(REDISCLI_AUTH)
          workingDir: /data
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: vingtun, key: REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          # No liveness probe, which could kill it again and again while it loads a long file.
          readinessProbe:
            exec:
              command: [sh, -c, redis-cli ping | grep -q PONG]
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: vingtun-redis
spec:
  clusterIP: None
  selector: {app: vingtun, process: redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vingtun-redis
spec:
  podSelector:
    matchLabels: {app: vingtun, process: redis}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: vingtun}
      ports:
        - port: redis
