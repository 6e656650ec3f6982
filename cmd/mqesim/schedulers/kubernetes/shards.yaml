# A study in 8 shards. It reads hub.toml from the ConfigMap mqesim-scenario.
# Change the image to where you pushed yours. The number of shards is both in completions and in --shard.
apiVersion: batch/v1
kind: Job
metadata:
  name: mqesim-shards
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # A pod that is evicted resumes from its checkpoint, and that is not counted as a try.
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      # Status 2 is bad input, which no second try will mend.
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 65532, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: mqesim
          image: mqesim
          imagePullPolicy: IfNotPresent
          workingDir: /scenario
          args:
            - study
            - hub.toml
            - --shard=$(SHARD)/8
            - --json=/results/part-$(SHARD).json
            - --checkpoints=/results
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: scenario, mountPath: /scenario, readOnly: true }
            - { name: results, mountPath: /results }
      volumes:
        - name: scenario
          configMap: { name: mqesim-scenario }
        - name: results
          persistentVolumeClaim: { claimName: mqesim-results }
