# shellcheck shell=bash
# Follows a Dockerfile in roots, with no Docker engine.
: "${work:?}"

# Usage: build_image DOCKERFILE ROOT..., with a root for each FROM. The context is in the first already.
build_image() {
  local file=$1 first=$2 root instruction rest from to
  shift
  # shellcheck disable=SC2162 # a backslash joins lines, as it does for Docker
  while read -u 3 instruction rest; do
    case $instruction in
    '' | '#' | EXPOSE | VOLUME) ;;
    FROM) root=$1 image_user=root image_directory=/ image_variables=() && shift ;;
    WORKDIR) image_directory=$rest ;;
    USER) image_user=$rest ;;
    ENV) read -ra image_variables <<<"$rest" ;;
    RUN) enter "$root" "$image_user" -C "$image_directory" "${image_variables[@]}" sh -c "$rest" ;;
    COPY)
      [[ $rest != '. .' ]] || continue
      read -r _ from to <<<"$rest"
      enter "$first" root sh -c "tar -cC ${from%/*} \$(basename $from)" | enter "$root" root tar -xC "$to"
      ;;
    HEALTHCHECK) read -ra image_health <<<"$(tr -d ']",[' <<<"${rest#CMD}")" ;;
    ENTRYPOINT | CMD) read -ra image_command <<<"${image_command[*]-} $(tr -d ']",[' <<<"$rest")" ;;
    *) echo "Cannot follow $instruction" >&2 && return 1 ;;
    esac
  done 3<"$file"
}

# Usage: run_image ROOT. Runs what build_image has read as PID 1, limited as in conf/compose.yaml.
run_image() {
  local variables=("${image_variables[@]}" FLEETGATE_LISTEN=127.0.0.1:0) parent init
  : >"$work/container.log"
  launch "$1" root -C "$image_directory" "${variables[@]}" FLEETGATE_IMPORT=/usr/share/fleetgate/demo.json \
    /share/checks.sh as_container "$image_user" "${image_command[@]}" 2>"$work/container.log" &
  parent=$!
  # shellcheck disable=SC2064 # the variable is gone by then
  trap "kill -KILL $parent" EXIT
  until grep -q 'serving generation' "$work/container.log"; do
    kill -0 $parent || { cat "$work/container.log" && return 1; }
    sleep 1
  done
  read -r init _ <"/proc/$parent/task/$parent/children" || true
  # Its change of user has undone --kill-child.
  # shellcheck disable=SC2064
  trap "kill -KILL $init" EXIT
  env -i PATH="${standard_path:?}" "${variables[@]}" \
    nsenter --target "$init" --mount --pid --wd --setuid "$image_user" --setgid "$image_user" \
    /share/checks.sh use_container "${image_health[@]}"
  kill -TERM "$init"
  wait $parent
  trap - EXIT
}
