#!/usr/bin/env bash
# One task of a job array, which does one shard of a study or a hunt. submit.sh submits it, or:
#
#   sbatch --array=0-7 shard.sbatch 8 FOLDER study hub.toml --seeds 1000
#
# The number of shards is an argument, so that a part of the array can be submitted again.
#SBATCH --job-name=mqesim
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --requeue
set -euo pipefail

shards=$1 folder=$2
shift 2
exec "${MQESIM:-mqesim}" "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --json "$folder/part-$SLURM_ARRAY_TASK_ID-of-$shards.json"
