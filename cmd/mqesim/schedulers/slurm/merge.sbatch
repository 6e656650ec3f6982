#!/usr/bin/env bash
# Merges the parts that shard.sbatch wrote, into FOLDER/result.*:
#
#   sbatch merge.sbatch 8 FOLDER study
#SBATCH --job-name=mqesim-merge
set -euo pipefail

shards=$1 folder=$2 work=$3
formats=(--out "$folder/flaw.toml")
if [[ $work == study ]]; then
  formats=(--csv "$folder/result.csv" --html "$folder/result.html")
fi
exec "${MQESIM:-mqesim}" merge --json "$folder/result.json" "${formats[@]}" -- "$folder"/part-*-of-"$shards".json
