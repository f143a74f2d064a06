# shellcheck shell=bash
# A root is a list of layers such as installed:checkout, over a minimal Debian. The first takes its
# changes. In each, /share is one folder that outlasts them.
: "${work:?}" "${here:?}"

standard_path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin

prepare_base() {
  mkdir -p "$work"/{layers,scratch,root,share}
  chmod 1777 "$work/share"
  install -m 755 "$here/checks.sh" "$here/../e2e/servers/quick.sh" "$work/share"
  [[ ! -e $work/base.ready ]] || return 0
  # shellcheck disable=SC2016 # apt fills this in
  debootstrap --variant=minbase bookworm "$work/base" "${MIRROR:-$(
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p
  )}"
  # Behind a proxy that ends TLS, the roots must trust what this machine does.
  cp -r /usr/local/share/ca-certificates "$work/base/usr/local/share"
  touch "$work/base.ready"
}

discard() {
  for layer; do rm -rf "${work:?}/layers/$layer"; done
}

# Mounts a root, and becomes a command in it. Under chroot, no user namespace could be made.
pivot() {
  local top=${1%%:*} below='' layer layers
  IFS=: read -ra layers <<<"$1"
  shift
  for layer in "${layers[@]:1}"; do below+=layers/$layer:; done
  cd "$work" || exit
  mkdir -p "layers/$top" "scratch/$top"
  mount -t overlay overlay -o "lowerdir=${below}base,upperdir=layers/$top,workdir=scratch/$top" root
  mkdir -p root/share
  mount --bind share root/share
  mount -t proc proc root/proc
  cd root || exit
  pivot_root . mnt
  umount --lazy /mnt
  exec "$@"
}

# Usage: launch ROOT USER [NAME=VALUE...] COMMAND...
# Becomes the parent of the command, which is PID 1. Nothing that it starts outlives it.
launch() {
  exec env -i PATH=$standard_path LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
    unshare --mount --pid --fork --kill-child bash -ec \
    "$(declare -p work; declare -f pivot); pivot \"\$@\"" - "$1" \
    setpriv --reuid "$2" --regid "$2" --clear-groups env "${@:3}"
}

enter() { (launch "$@"); }

# Usage: check ROOT USER FUNCTION, of checks.sh.
check() { enter "$1" "$2" /share/checks.sh "$3"; }

# Usage: boot ROOT FUNCTION. Runs that function of checks.sh in an emulated machine.
boot() {
  local disk=$work/share/disk.img console=$work/console.log
  check "$1" root write_disk
  timeout 1200 qemu-system-x86_64 -m 1024 -display none -no-reboot -nic none -serial "file:$console" \
    -kernel "$work/share/kernel" -initrd "$work/share/initrd" -drive "file=$disk,format=raw,if=virtio" \
    -append "root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.run=\"/checks/checks.sh $2\""
  rm "$disk"
  grep -a "passed: $2" "$console" || { cat "$console" && false; }
}
