#!/bin/bash
# Usage: quick.sh JOURNAL
#
# A legacy server for tests that start hundreds, which Node is too slow for. Its one tool, punch,
# adds its ticket to the journal, takes a moment, and answers with the ticket.
while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  id=${BASH_REMATCH[1]}
  if [[ $line == *'"initialize"'* ]]; then
    outcome='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},'
    outcome+='"serverInfo":{"name":"quick","version":"1"}}'
  elif [[ $line == *'"tools/list"'* ]]; then
    outcome='"result":{"tools":[{"name":"punch","inputSchema":{"type":"object"}}]}'
  elif [[ $line =~ \"ticket\":(\"[^\"]*\") ]]; then
    echo "${BASH_REMATCH[1]}" >>"$1"
    sleep 0.15
    outcome='"result":{"content":[{"type":"text","text":'${BASH_REMATCH[1]}'}]}'
  else
    outcome='"error":{"code":-32601,"message":"No method"}'
  fi
  echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$outcome}"
done
