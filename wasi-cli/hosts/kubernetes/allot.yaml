# The webhook and its server. docs/schedulers/kubernetes.md says how to fill in the image, the rules and the certificates.
apiVersion: apps/v1
kind: Deployment
metadata: {name: allot, namespace: allot}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: allot}
  template:
    metadata:
      labels: {app.kubernetes.io/name: allot}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: allot
          image: IMAGE
          command: [allot, serve, /rules/rules.yml, --http=0.0.0.0:8443]
          args:
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            # The API server sends no credentials unless it is set up to. The NetworkPolicy below is then the guard.
            - --no-auth
            # Take this out once the log shows what you meant.
            - --shadow
          ports: [{containerPort: 8443}]
          readinessProbe:
            httpGet: {path: /readyz, port: 8443, scheme: HTTPS}
          livenessProbe:
            httpGet: {path: /healthz, port: 8443, scheme: HTTPS}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: rules, mountPath: /rules}
            - {name: tls, mountPath: /tls}
      volumes:
        - {name: rules, configMap: {name: allot-rules}}
        - {name: tls, secret: {secretName: allot-tls}}
---
apiVersion: v1
kind: Service
metadata: {name: allot, namespace: allot}
spec:
  selector: {app.kubernetes.io/name: allot}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: allot, namespace: allot}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: allot}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: allot, namespace: allot}
spec:
  podSelector: {}
  ingress:
    - from: [{ipBlock: {cidr: CONTROL_PLANE}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: allot}
webhooks:
  # Pods that opt in, by the label allot/tool.
  - name: labelled.webhook.allot
    clientConfig:
      service: {name: allot, namespace: allot, path: /v1/admission}
      caBundle: CA_BUNDLE
    objectSelector:
      matchExpressions: [{key: allot/tool, operator: Exists}]
    namespaceSelector:
      matchExpressions:
        - {key: allot/every-pod, operator: DoesNotExist}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [allot, kube-system]}
    rules: &pods
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/resize]}
    # With Fail, no Pod gets round the rules while the server is down, and none is made. Ignore lets them all in.
    failurePolicy: Fail
    # Another webhook may add a container after this one has had its say.
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
  # Every Pod of a namespace that has the label allot/every-pod.
  - name: every-pod.webhook.allot
    clientConfig:
      service: {name: allot, namespace: allot, path: /v1/admission/every-pod}
      caBundle: CA_BUNDLE
    namespaceSelector:
      matchExpressions:
        - {key: allot/every-pod, operator: Exists}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [allot, kube-system]}
    rules: *pods
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
