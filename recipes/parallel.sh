#!/usr/bin/env bash
# Draws the shards of a still or an animation with GNU parallel, and merges them.
#
# GPUS is the number of GPUs, and so of shards that are drawn at once (default 1). OPTIONs go to flamekiln.
set -euo pipefail

if (($# < 4)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 still|animation SHARDS FLAME OUTPUT [OPTION...]" >&2
    exit 2
fi
job=$(dirname "$0")/job.sh
export GPUS=${GPUS:-1}

# Whole quoted commands go in, so that parallel replaces nothing in a file's name. Each slot keeps to one GPU.
for ((shard = 1; shard <= $2; shard++)); do
    printf '%q ' exec "$job" "$shard" "$@"
    echo "--device \$(((PARALLEL_JOBSLOT - 1) % GPUS))"
done | PARALLEL_SHELL=$BASH parallel --jobs "$GPUS" --halt soon,fail=1 --line-buffer --termseq TERM,60000,KILL,25

exec "$job" merge "$@"
