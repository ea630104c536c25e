#!/bin/sh
# Slurm for the command launcher: slurm.sh start|status|stop|log NAME [WEIGHTS]. A job is known by its name alone.
set -eu
name=$2

case $1 in
start)
  sbatch --job-name="$name" --output="$LOGS/$name.log" "$(dirname "$0")/serve.sbatch" "$name" "$3"
  ;;
status)
  # If squeue fails, so does this script: no answer must not read as no job.
  job=$(squeue --noheader --user="$(id -un)" --name="$name" --format='%T %A %B %r')
  echo "$job" | {
    read -r state id host reason
    case $state in
    "") echo ended ;;
    RUNNING) echo "running http://$host:$((20000 + id % 10000))/v1" ;;
    *) echo "pending $state, $reason" ;;
    esac
  }
  ;;
stop) scancel --user="$(id -un)" --name="$name" ;;
log) tail -n 100 "$LOGS/$name.log" ;;
esac
