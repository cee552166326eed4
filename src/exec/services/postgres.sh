#!/bin/sh
# Starts an empty PostgreSQL server that trusts every user, and returns once it answers.
# Arguments: the folder of its programs, its port, and the name of the database to make.
set -eu
programs=$1 port=$2 database=$3
data=$TMPDIR/verdiff-postgres

# PostgreSQL refuses to run as root. In a user namespace with no map, the same user is nobody.
as_plain_user() {
    if [ "$(id -u)" = 0 ]; then unshare --user "$@"; else "$@"; fi
}

as_plain_user "$programs/initdb" --pgdata "$data" --username postgres --auth trust --encoding UTF8 \
    --locale C.UTF-8 --no-sync >/dev/null
as_plain_user "$programs/postgres" -D "$data" -p "$port" -c listen_addresses=localhost \
    -c unix_socket_directories= -c fsync=off -c dynamic_shared_memory_type=mmap >"$data.log" 2>&1 &
until "$programs/pg_isready" --quiet --host 127.0.0.1 --port "$port" --username postgres; do
    # Codes 1 and 2 mean "not yet". Any other would come again for ever.
    [ $? -le 2 ] || exit 1
    kill -0 $! 2>/dev/null || { cat "$data.log"; exit 1; }
    sleep 0.05
done
"$programs/createdb" --host 127.0.0.1 --port "$port" --username postgres "$database"
