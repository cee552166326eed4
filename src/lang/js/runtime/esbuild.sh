#!/bin/sh
# Stands in for `esbuild` on PATH, which reads files without Node and so would get no probes.

exec "$VERDIFF_NODE" "$VERDIFF_JS/bundlers.js" esbuild "$@"
