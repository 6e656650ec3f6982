# Merges the parts of shards.yaml. Its log is the text result, and it fails if the study does.
apiVersion: batch/v1
kind: Job
metadata:
  name: mqesim-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 65532, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: mqesim
          image: mqesim
          imagePullPolicy: IfNotPresent
          workingDir: /results
          args: [merge, /results, --json=result.json, --csv=result.csv, --html=result.html]
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: mqesim-results }
