apiVersion: apps/v1
kind: Deployment
metadata:
  name: vingtun-web
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: vingtun, process: web}
  template:
    metadata:
      labels: {app: vingtun, process: web}
    spec:
      # The pause before SIGTERM, and then gunicorn's 20 seconds.
      terminationGracePeriodSeconds: 35
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: vingtun, process: web}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: web
          image: vingtun
          ports:
            - {name: http, containerPort: 8000}
          env:
            # Named, so that the pod does not start without it.
            - name: VINGTUN_ARCHIVE_URL
              valueFrom:
                configMapKeyRef: {name: vingtun, key: VINGTUN_ARCHIVE_URL}
          envFrom:
            - configMapRef: {name: vingtun}
            - secretRef: {name: vingtun}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 30
          # Not /readyz: a restart does not bring Redis back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # New connections keep coming until every node has heard that the pod is leaving.
            preStop:
              exec:
                command: [sleep, "10"]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: vingtun
spec:
  selector: {app: vingtun, process: web}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: vingtun-web
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: vingtun, process: web}
