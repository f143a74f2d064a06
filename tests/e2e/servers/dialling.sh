#!/bin/bash
# Usage: dialling.sh PORT_FILE COMMAND [ARGUMENT...]
#
# Becomes COMMAND, with a grandchild that holds a connection to each loopback port in the file.
# The ports are in a file so that nothing in the server's entry gives them away.
hold() {
  read -r _ <"/dev/tcp/127.0.0.1/$1"
}

(
  while read -r port; do
    hold "$port" &
  done <"$1"
  wait
) >/dev/null &
exec "${@:2}"
