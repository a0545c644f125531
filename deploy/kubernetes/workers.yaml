# Any number of each may run. They have no port to probe: the metric vingtun_workers says which
# are alive.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vingtun-projector
spec:
  replicas: 1
  selector:
    matchLabels: {app: vingtun, process: projector}
  template:
    metadata:
      labels: {app: vingtun, process: projector}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - &projector
          name: projector
          image: vingtun
          command: [python, -m, workers, projector]
          env:
            # Named, so that the pod does not start without it.
            - name: VINGTUN_ARCHIVE_URL
              valueFrom:
                configMapKeyRef: {name: vingtun, key: VINGTUN_ARCHIVE_URL}
          envFrom:
            - configMapRef: {name: vingtun}
            - secretRef: {name: vingtun}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      # This does nothing to a store that is up to date, and refuses while an earlier release runs.
      initContainers:
        - <<: *projector
          name: migrate
          command: [vingtun, migrate]
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vingtun-timekeeper
spec:
  replicas: 1
  selector:
    matchLabels: {app: vingtun, process: timekeeper}
  template:
    metadata:
      labels: {app: vingtun, process: timekeeper}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: timekeeper
          image: vingtun
          command: [python, -m, workers, timekeeper]
          env:
            # Named, so that the pod does not start without it.
            - name: VINGTUN_ARCHIVE_URL
              valueFrom:
                configMapKeyRef: {name: vingtun, key: VINGTUN_ARCHIVE_URL}
          envFrom:
            - configMapRef: {name: vingtun}
            - secretRef: {name: vingtun}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vingtun-jobs
spec:
  replicas: 1
  selector:
    matchLabels: {app: vingtun, process: jobs}
  template:
    metadata:
      labels: {app: vingtun, process: jobs}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: jobs
          image: vingtun
          command: [python, -m, workers, jobs]
          env:
            # Named, so that the pod does not start without it.
            - name: VINGTUN_ARCHIVE_URL
              valueFrom:
                configMapKeyRef: {name: vingtun, key: VINGTUN_ARCHIVE_URL}
          envFrom:
            - configMapRef: {name: vingtun}
            - secretRef: {name: vingtun}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          # On disk, since a table's whole archive is put together here.
          emptyDir: {}
