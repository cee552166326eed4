#!/bin/sh
# Stands in for `node` on PATH, since a test script may replace NODE_OPTIONS and so drop the runtime.

if [ -z "${VERDIFF_NODE:-}" ]; then
    # A test cleared the environment, and with it all that the runtime needs.
    PATH=$(printf '%s' "$PATH" | sed "s|${0%/*}:||g")
    exec node "$@"
fi
case ${NODE_OPTIONS:-} in
*"$VERDIFF_JS/preload.js"*) ;;
*) export NODE_OPTIONS="--require \"$VERDIFF_JS/preload.js\" ${NODE_OPTIONS:-}" ;;
esac
if [ -n "${VERDIFF_LISTING:-}" ]; then
    # Node acts on these before any script can, and a listing must show what they would hide.
    skip=
    for argument; do
        shift
        case $skip$argument in
        --test-shard | --test-name-pattern | --test-skip-pattern) skip=value: ;;
        value:* | --test-shard=* | --test-name-pattern=* | --test-skip-pattern=* | --test-only) skip= ;;
        *) set -- "$@" "$argument" ;;
        esac
    done
fi
exec "$VERDIFF_NODE" "$@"
