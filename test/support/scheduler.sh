#!/bin/sh
# A batch scheduler for the command launcher: scheduler.sh start|status|stop|log NAME [WEIGHTS]. Its jobs outlive it.
job="$JOBS/$2"
is_alive() { [ -f "$job.pid" ] && grep -qv ') Z ' "/proc/$(cat "$job.pid")/stat" 2>/dev/null; }
[ -e "$JOBS/down" ] && echo "the controller is down" >&2 && exit 1
case "$1" in
start)
  [ -e "$JOBS/quota" ] && echo "too many jobs" >&2 && exit 1
  PORT_FILE="$job.port" setsid "$NODE" "$(dirname "$0")/weights-server.mjs" 0 "$2" "$3" >"$job.log" 2>&1 </dev/null &
  echo $! >"$job.pid"
  ;;
status)
  if ! is_alive; then echo ended
  elif [ -e "$JOBS/full" ] || [ ! -s "$job.port" ]; then echo "pending Resources"
  else echo "running http://127.0.0.1:$(cat "$job.port")/v1"; fi
  ;;
stop) kill -9 "-$(cat "$job.pid")" ;;
log) cat "$job.log" ;;
esac
