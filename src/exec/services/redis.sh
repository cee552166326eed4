#!/bin/sh
# Starts an empty Redis server that saves nothing, and returns once it answers.
# Arguments: the server's program, and its port.
set -eu
server=$1 port=$2
log=$TMPDIR/verdiff-redis.log

: >"$log"
"$server" --port "$port" --bind 127.0.0.1 -::1 --save '' --dir "$TMPDIR" >>"$log" 2>&1 &
until grep -q 'Ready to accept connections' "$log"; do
    kill -0 $! 2>/dev/null || { cat "$log"; exit 1; }
    sleep 0.02
done
