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
# The controller must not buffer answers, and must wait more than 120 seconds for one.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: manille
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "130"
spec:
  tls:
    - hosts: [manille.example.com]
      secretName: manille-tls
  rules:
    - host: manille.example.com
      http:
        # Each public path is named, which leaves /metrics and the probes inside.
        paths:
          - path: /v1
            pathType: Prefix
            backend: {service: {name: manille, port: {name: http}}}
          - path: /
            pathType: Exact
            backend: {service: {name: manille, port: {name: http}}}
          - path: /web
            pathType: Prefix
            backend: {service: {name: manille, port: {name: http}}}
          - path: /docs
            pathType: Prefix
            backend: {service: {name: manille, port: {name: http}}}
          - path: /openapi.json
            pathType: ImplementationSpecific  # ingress-nginx allows no dot in the other types
            backend: {service: {name: manille, port: {name: http}}}
