# docs/deploying.md says how to make the Secret `vingtun`, which these need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [redis.yaml, web.yaml, workers.yaml]

images:
  - name: vingtun
    newName: registry.example.com/vingtun
    newTag: 1.0.0

# Settings for every process. A change here rolls the pods.
configMapGenerator:
  - name: vingtun
    literals:
      - VINGTUN_WEB_WORKERS=2
      # No pod starts until this is set, since Redis would fill with no archive. Pods share no
      # directory, so use a bucket, and add its AWS_* keys to the Secret.
      # - VINGTUN_ARCHIVE_URL=s3://bucket/prefix
