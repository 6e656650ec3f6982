#!/usr/bin/env bash
# Submits a study or a hunt as a Slurm job array, and a job that merges its parts. It prints the id
# of that job. The current folder, FOLDER and mqesim (or $MQESIM) must be the same on every node.
# SHARD_OPTIONS are added to the array's sbatch, such as "--cpus-per-task=16 --time=2:00:00".
set -euo pipefail

if [[ $# -lt 4 || ! $1 =~ ^[1-9][0-9]*$ || ! $3 =~ ^(study|hunt)$ ]]; then
  echo "usage: $0 SHARDS FOLDER study|hunt FILE [FLAG...]" >&2
  exit 2
fi
here=$(dirname "${BASH_SOURCE[0]}") shards=$1 folder=$2 work=$3
logs=${folder//%/%%}
read -ra options <<<"${SHARD_OPTIONS:-}"
mkdir -p -- "$folder"
rm -f -- "$folder"/{result.{json,csv,html,txt},flaw.toml} # An earlier result must not pass for this one.

array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$logs/shard-%a.log" "${options[@]}" "$here/shard.sbatch" "$@")
sbatch --parsable --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes --output="$logs/result.txt" \
  "$here/merge.sbatch" "$shards" "$folder" "$work"
