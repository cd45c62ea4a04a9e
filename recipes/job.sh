#!/usr/bin/env bash
# One job of a render farm: a shard, or the merge that follows them all. parallel.sh and slurm.sh start these.
#
#   job.sh I|array|merge still|animation SHARDS FLAME OUTPUT [OPTION...]
#
# `array` takes I from Slurm. Shards go to the folder OUTPUT.parts, and one that is started again carries on.
# FLAMEKILN names the program, and FPS sets a video's frame rate.
set -euo pipefail

job=$1 kind=$2 shards=$3 flame=$4 output=$5
shift 5
flamekiln=${FLAMEKILN:-flamekiln}
[[ $job == array ]] && job=$SLURM_ARRAY_TASK_ID
[[ $output == /* ]] || output=$PWD/$output
parts=$output.parts

# With exec, a scheduler's SIGTERM reaches flamekiln, which saves its work.
case $kind/$job in
still/merge)
    exec "$flamekiln" tonemap --complete -o "$output" "$parts"/*-of-"$shards".hist
    ;;
still/*)
    exec "$flamekiln" render --shard "$job/$shards" --histogram "$parts/$job-of-$shards.hist" --resume "$@" -- "$flame"
    ;;
animation/merge)
    cd "$parts"
    exec ffmpeg -nostdin -loglevel error -y -framerate "${FPS:-30}" -pattern_type glob -i '*.png' \
        -vf 'pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709' -pix_fmt yuv420p \
        -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "$output"
    ;;
animation/*)
    exec "$flamekiln" animate --shard "$job/$shards" -o "$parts/" --resume "$@" -- "$flame"
    ;;
*)
    echo "the kind is still or animation, not $kind" >&2
    exit 2
    ;;
esac
