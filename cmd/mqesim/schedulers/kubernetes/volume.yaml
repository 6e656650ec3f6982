# Where the shards leave their parts and checkpoints. Pods on several nodes write to it at once.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mqesim-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
