apiVersion: v1
kind: Service
metadata:
  name: manille
spec:
  selector:
    app.kubernetes.io/name: manille
  ports:
    - {name: http, port: 80, targetPort: http}
---
# Needs the Gateway API and a controller for it. To use a Gateway that you already have, delete this
# one and name yours in `parentRefs`.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: manille
spec:
  gatewayClassName: example  # `kubectl get gatewayclass` lists yours
  listeners:
    - name: https
      hostname: manille.example.com
      protocol: HTTPS
      port: 443
      tls:
        certificateRefs:
          - name: manille-tls
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: manille
spec:
  parentRefs:
    - name: manille
  hostnames: [manille.example.com]
  rules:
    # Each public path is named, which leaves /metrics and the probes inside.
    - matches:
        - path: {type: PathPrefix, value: /v1}
        - path: {type: Exact, value: /}
        - path: {type: PathPrefix, value: /web}
        - path: {type: PathPrefix, value: /docs}
        - path: {type: Exact, value: /openapi.json}
      timeouts:
        request: 0s  # no limit, since a stream lasts as long as its game
      backendRefs:
        - {name: manille, port: 80}
