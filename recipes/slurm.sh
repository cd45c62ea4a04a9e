#!/usr/bin/env bash
# Submits a Slurm job array that draws the shards of a still or an animation, and a job that merges them.
# Prints the merge job's number. The nodes must share the current folder.
#
# SHARD_OPTIONS and MERGE_OPTIONS go to sbatch, as in SHARD_OPTIONS="--gpus=1 --mem=8G". OPTIONs go to flamekiln.
set -euo pipefail

if (($# < 4)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 still|animation SHARDS FLAME OUTPUT [OPTION...]" >&2
    exit 2
fi
job=$(dirname "$0")/job.sh
read -ra shard_options <<<"${SHARD_OPTIONS:-}"
read -ra merge_options <<<"${MERGE_OPTIONS:-}"

# A shard saves its work a minute before its time runs out. One that is preempted goes back in the queue.
array=$(sbatch --parsable --job-name=flamekiln --array="1-$2" --requeue --signal=B:TERM@60 \
    "${shard_options[@]}" "$job" array "$@")
sbatch --parsable --job-name=flamekiln-merge --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    "${merge_options[@]}" "$job" merge "$@"
