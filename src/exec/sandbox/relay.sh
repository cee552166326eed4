#!/bin/sh
# Starts the relay of --forward, and returns once it listens.
# Arguments: verdiff's program, the folder of the sockets, and the ports.
program=$1
shift
("$program" relay "$@" &) | read -r _
