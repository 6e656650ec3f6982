#!/usr/bin/env bash
# Runs a study and a hunt through submit.sh on a real Slurm, and compares each result with that of
# one machine. It needs root, Go, and Debian's slurm-wlm and iproute2.
#
# Its one-node Slurm has no authentication, so it lives in a network namespace of its own, which has
# only loopback. Never configure a real cluster like this.
set -euo pipefail

if [[ ${1:-} != inside ]]; then
  here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd) scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  (cd "$here/../.." && go build -o "$scratch/mqesim" .)
  unshare --net --uts bash "$here/test.sh" inside "$here" "$scratch"
  exit
fi

here=$2 scratch=$3
cd "$scratch"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With only 127.0.0.1, the resolver tells Slurm that there is no IPv4.
mkdir state spool
export MQESIM=$scratch/mqesim SLURM_CONF=$scratch/slurm.conf
cat >slurm.conf <<CONF
ClusterName=mqesim
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=localhost Default=YES State=UP
CONF

slurmctld -D >slurmctld.log 2>&1 &
daemons=($!)
slurmd -D >slurmd.log 2>&1 &
daemons+=($!)
trap 'status=$?; ((status == 0)) || find . -name "*.log" -exec tail -n 20 {} +; kill "${daemons[@]}" || true; wait; exit $status' EXIT

await() {
  for _ in $(seq 240); do
    kill -0 "${daemons[@]}"
    "$@" && return
    sleep 0.5
  done
  echo "timed out on: $*" >&2
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
queue_is_empty() { jobs=$(squeue --noheader) && [[ -z $jobs ]]; }
await node_is_idle

"$MQESIM" init shop >/dev/null
study=(study shop.toml --seeds 25 --vary "qmgr.Till.storage=disk,memory" --vary "link.floor.loss=0%,5%")
hunt=(hunt shop.toml --seeds 200 --set qmgr.Till.storage=reduced-disk)
"$here/submit.sh" 4 study "${study[@]}" >/dev/null
SHARD_OPTIONS=--cpus-per-task=2 "$here/submit.sh" 3 hunt "${hunt[@]}" >/dev/null
await queue_is_empty

# Both find failures, which is status 1.
"$MQESIM" "${study[@]}" --json study.json --csv study.csv --html study.html >study.txt || (($? == 1))
"$MQESIM" "${hunt[@]}" --json hunt.json --out flaw.toml >/dev/null || (($? == 1))
for kind in json csv html txt; do
  cmp "study.$kind" "study/result.$kind"
done
cmp hunt.json hunt/result.json
cmp flaw.toml hunt/flaw.toml
echo "ok: $(slurmd -V) ran $(cat study/shard-*.log hunt/shard-*.log | grep -c '^PART') shards, and each merged result is that of one machine"
