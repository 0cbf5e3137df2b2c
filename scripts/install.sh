#!/usr/bin/env bash
# Installs bin/glass, or removes it again.
#
#   scripts/install.sh install|uninstall PREFIX [DESTDIR]
#
# Only glass goes into PREFIX/bin. The kafka-*.sh names stay in a folder that is
# on nobody's PATH, so they can neither replace nor shadow Kafka's own.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

# zsh and sh leave the ~ of PREFIX=~/.local as it is.
prefix=$2
case $prefix in \~ | \~/*) prefix=$HOME${prefix#\~} ;; esac
top=${3:-}$prefix
home=$top/lib/glassbroker
command=$top/bin/glass
target=../lib/glassbroker/bin/glass

completion_file() {
  case $1 in
  bash) echo "$top/share/bash-completion/completions/glass" ;;
  zsh) echo "$top/share/zsh/site-functions/_glass" ;;
  fish) echo "$top/share/fish/vendor_completions.d/glass.fish" ;;
  esac
}

if [ -e "$command" ] && [ "$(readlink "$command")" != "$target" ]; then
  echo "$command was not put there by make install, so it is left as it is. Remove it, or choose another PREFIX." >&2
  exit 1
fi

if [ "$1" = uninstall ]; then
  rm -f "$command" "$home"/bin/{glass,kafka-*.sh,zookeeper-*.sh}
  for shell in bash zsh fish; do rm -f "$(completion_file $shell)"; done
  for sample in config/*.properties config/alerts.yml; do rm -f "$home/$sample"; done
  # A broker that was started in that folder has its data there.
  rmdir "$home/bin" "$home/config" "$home" 2>/dev/null || [ ! -d "$home" ] || echo "$home has other files, and stays."
  exit 0
fi

if ! mkdir -p "$top/bin" "$home/bin" "$home/config" || [ ! -w "$top/bin" ] || [ ! -w "$home/bin" ]; then
  echo "Cannot write under $top. For yourself alone: make install PREFIX=~/.local" >&2
  exit 1
fi
# install makes a new file, so a broker that runs from the old one is not disturbed.
install -m 755 bin/glass "$home/bin/glass"
"$home/bin/glass" link "$home/bin"
install -m 644 config/*.properties config/alerts.yml "$home/config/"
ln -sf "$target" "$command"
for shell in bash zsh fish; do
  file=$(completion_file $shell)
  mkdir -p "$(dirname "$file")"
  bin/glass completion $shell >"$file"
done

echo "Installed $prefix/bin/glass. The kafka-*.sh names are in $prefix/lib/glassbroker/bin."
case :$PATH: in
*":$prefix/bin:"*) ;;
*) echo "$prefix/bin is not on your PATH yet." ;;
esac
