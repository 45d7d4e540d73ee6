apiVersion: apps/v1
kind: Deployment
metadata:
  name: manille
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: manille
  template:
    metadata:
      labels:
        app.kubernetes.io/name: manille
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # or the service would add variables named MANILLE_*
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: manille
      containers:
        - name: manille
          image: manille
          ports:
            - name: http
              containerPort: 8000
          envFrom:
            - configMapRef:
                name: manille
            - secretRef:
                name: manille
          startupProbe:  # leaves five minutes for a migration
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:  # not /readyz: a restart does not mend a database
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            preStop:  # until the gateway has stopped sending requests
              exec:
                command: [sleep, "5"]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: manille
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: manille
