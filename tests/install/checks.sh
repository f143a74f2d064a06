#!/bin/bash
# Usage: checks.sh FUNCTION [ARGUMENT...]
#
# What tests/install/run does inside its roots.
set -Eeuo pipefail
trap 'echo "failed in line $LINENO: $BASH_COMMAND" >&2' ERR
IFS=: read -r _ _ _ _ _ HOME _ < <(getent passwd "$EUID")
export HOME

apt_install() {
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Usage: expect PATTERN COMMAND...
expect() {
  local output
  output=$("${@:2}")
  [[ $output =~ $1 ]] || { echo "${*:2} gave: $output" >&2 && false; }
}

# Usage: eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 300))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || { "$@"; return; }
    sleep 1
  done
}

call_the_demo() {
  eventually "$1" call everything__echo '{"message": "hello"}'
  expect 'Echo: hello' "$1" call everything__echo '{"message": "hello"}'
  eventually "$1" call memory__read_graph
  eventually "$1" call filesystem__list_allowed_directories
}

add_builder() {
  ! id builder &>/dev/null || return 0
  apt_install git sudo
  useradd --create-home builder
  echo 'builder ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/builder
  git config --system safe.directory '*'
  install -d -o builder /src
}

follow_readme() {
  cd /src
  [[ -d .git ]] || git clone --quiet file:///share/origin.git .
  git fetch --quiet --depth 1 origin HEAD
  git reset --quiet --hard FETCH_HEAD
  rm -rf ~/.local/share/fleetgate
  # The usual port may be taken on the machine outside.
  FLEETGATE_LISTEN=127.0.0.1:0 scripts/run &>~/run.log &
  tail --pid $! -n +1 -f ~/run.log | grep --line-buffered -v '^(\|^Selecting\|^Preparing\|^Unpacking\|^Setting' &
  until grep -q 'serving generation' ~/run.log; do
    kill -0 %1
    sleep 2
  done
  expect 'Echo: hello' build/fleetgate call everything__echo '{"message": "hello"}'
  expect create_directory build/fleetgate tools make a folder
  call_the_demo build/fleetgate
  build/fleetgate stop
  wait %1
}

install_and_package() {
  cd /src
  sudo cmake --install build >/dev/null
  rm -f /share/*.deb
  cp "$(scripts/package)" /share
}

remove_checkout() {
  rm -rf /src /home/builder
  useradd --create-home tester
}

serve_a_call() {
  ((EUID != 0))
  [[ ! -e /src ]]
  cd
  export FLEETGATE_LISTEN=127.0.0.1:0
  echo '{"mcpServers": {"clock": {"command": "/share/quick.sh", "args": ["journal"]}}}' >config.json
  fleetgate import config.json
  expect '^t-1$' fleetgate call clock__punch '{"ticket":"t-1"}'
  fleetgate doctor
  fleetgate stop
}

install_package() {
  apt_install /share/fleetgate_*.deb
  expect '^$' dpkg --verify fleetgate
  expect '^700 fleetgate$' stat -c '%a %U' /var/lib/fleetgate
  useradd --create-home tester
}

purge_package() {
  touch /var/lib/fleetgate/kept
  dpkg --purge fleetgate
  expect '^/var/lib/fleetgate$' find /etc /usr /var/lib -name '*fleetgate*'
  [[ -e /var/lib/fleetgate/kept ]]
}

# npm and uv are told to trust the system's authorities, in case a proxy ends TLS.
add_node() {
  cp -a /share/node/{bin,lib} /opt
  ln -s /opt/bin/{node,npm,npx} /usr/local/bin
  mkdir -p /opt/etc /etc/uv
  echo 'cafile=/etc/ssl/certs/ca-certificates.crt' >/opt/etc/npmrc
  echo 'tls-ca-store = "system"' >/etc/uv/uv.toml
}

# What .dockerignore names is gone, but for the results of compiling.
leave_build_context() {
  rm -rf /src/.git
}

# Usage: as_container USER COMMAND...
as_container() {
  mount --bind /var/lib/fleetgate /var/lib/fleetgate
  mount -t tmpfs -o noexec none /tmp
  mount -o remount,bind,ro /
  HOME=$PWD exec setpriv --reuid "$1" --regid "$1" --clear-groups --no-new-privs --bounding-set -all \
    env -C "$PWD" "${@:2}"
}

# Usage: use_container HEALTH_CHECK...
use_container() {
  ((EUID != 0))
  "$@"
  call_the_demo fleetgate
  fleetgate add time -- uvx mcp-server-time==2026.10.19
  expect '"day_of_week"' fleetgate call time__get_current_time '{"timezone": "UTC"}'
  local orphan
  orphan=$(sh -c 'sleep 1 >/dev/null & echo $!')
  eventually test ! -e "/proc/$orphan"
}

add_service() {
  # The initial file system needs no more than the disk's driver.
  mkdir -p /etc/initramfs-tools/conf.d
  printf 'MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\n' >/etc/initramfs-tools/conf.d/small
  printf 'virtio_pci\nvirtio_blk\n' >/etc/initramfs-tools/modules
  apt_install -o Dpkg::Options::=--force-confold /share/fleetgate_*.deb \
    curl linux-image-cloud-amd64 nodejs systemd-sysv
  install -D -t /checks /share/{checks,quick}.sh
  cat >/etc/fleetgate/fleet.json <<'JSON'
{"mcpServers": {"clock": {
  "command": "bash", "isolation": "shared",
  "args": ["-c", "ls -A ~/.local/share/fleetgate >~/seen; touch /var/tmp/private /run/lock/forbidden; node -p 'new WebAssembly.Module(Buffer.from(`AGFzbQEAAAA=`, `base64`))' >~/compiled; exec /checks/quick.sh ~/journal"]}}}
JSON
  sed -i 's/^#import/import/' /etc/fleetgate/settings.toml
}

write_disk() {
  cp /boot/vmlinuz-* /share/kernel
  cp /boot/initrd.img-* /share/initrd
  mount --bind / /mnt
  mkfs.ext4 -qF -d /mnt /share/disk.img 2G
}

run_service() {
  exec &>/dev/ttyS0
  trap 'journalctl --no-pager -u fleetgate; systemctl --force --force reboot' EXIT
  local home=/var/lib/fleetgate as_service=(runuser -u fleetgate -- env -C /var/lib/fleetgate fleetgate)
  systemd-analyze verify --man=no fleetgate.service
  systemctl enable --now fleetgate
  eventually curl --fail http://127.0.0.1:7337/readyz
  eventually "${as_service[@]}" call clock__punch '{"ticket":"t-1"}'

  # The server was confined, could write at home alone, and could run Node.
  expect '^0$' stat -c %s $home/seen
  [[ -e $home/.local/share/fleetgate/owner.token ]]
  [[ ! -e /var/tmp/private ]]
  [[ ! -e /run/lock/forbidden ]]
  expect Module cat $home/compiled

  systemctl kill --kill-whom=main --signal=KILL fleetgate
  eventually expect NRestarts=1 systemctl show fleetgate
  eventually "${as_service[@]}" call clock__punch '{"ticket":"t-2"}'
  systemctl stop fleetgate
  expect '^success$' systemctl show --value -p Result fleetgate

  echo 'lisen = 1' >>/etc/fleetgate/settings.toml
  systemctl start fleetgate
  eventually systemctl is-failed fleetgate
  expect 'no setting "lisen"' journalctl -u fleetgate
  dpkg --remove fleetgate
  [[ ! -L /etc/systemd/system/multi-user.target.wants/fleetgate.service ]]
}

"$@"
echo "passed: $1"
