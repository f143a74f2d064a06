#!/bin/bash
# Usage: stubborn.sh PID_FILE COMMAND [ARGUMENT...]
#
# Leaves two processes that only SIGKILL ends, and becomes COMMAND. One stays its child. The other
# is a daemon: it has a session of its own, and its parent is gone. Each adds "ROLE PID" to the file.
# They end by themselves after five minutes, in case a test is interrupted.
pid_file=$1
shift
# shellcheck disable=SC2016 # The inner shell expands these.
linger='trap "" TERM HUP INT; echo "$1 $$" >>"$0"; exec -a "$0" sleep 300'
bash -c "$linger" "$pid_file" grandchild </dev/null &
(setsid --fork bash -c "$linger" "$pid_file" daemon </dev/null &>/dev/null &)
echo "server $$" >>"$pid_file"
exec "$@"
