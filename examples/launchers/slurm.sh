#!/bin/sh
# Slurm for the command launcher: slurm.sh start|status|stop|log NAME [WEIGHTS]. A job is known by its name alone.
set -eu
name=$2

case $1 in
start)
  sbatch --job-name="$name" --output="$LOGS/$name.log" "$(dirname "$0")/serve.sbatch" "$name" "$3"
  ;;
status)
  # If squeue fails, so does this script: no answer must not read as no job. Slurm lists an ended job for some minutes.
  job=$(squeue --noheader --all --states=all --user="$(id -un)" --name="$name" --sort=-i --format='%T %A %B %r')
  echo "$job" | {
    read -r state id host reason
    case $state:$reason in
    :) echo ended ;;
    RUNNING:*) echo "running http://$host:$((20000 + id % 10000))/v1" ;;
    PENDING:Partition*Limit | PENDING:BadConstraints | PENDING:Invalid* | PENDING:*PerJob*)
      echo "ended Slurm can never start this job ($reason)" ;;
    TIMEOUT:*) echo "ended the job reached its time limit" ;;
    OUT_OF_MEMORY:*) echo "ended the job ran out of memory" ;;
    CANCELLED:*) echo "ended the job was cancelled" ;;
    PREEMPTED:*) echo "ended the job was pre-empted" ;;
    COMPLETED:* | FAILED:* | NODE_FAIL:* | BOOT_FAIL:* | DEADLINE:*) echo "ended $state, $reason" ;;
    *) echo "pending $state, $reason" ;;
    esac
  }
  ;;
stop) scancel --user="$(id -un)" --name="$name" ;;
log) tail -n 100 "$LOGS/$name.log" ;;
esac
