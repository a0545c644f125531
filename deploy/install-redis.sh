#!/bin/sh
# Installs a real redis-server if none is on PATH. The argument is the virtual environment.
set -eu
venv=$1

has() { command -v "$1" >/dev/null 2>&1; }
announce() { echo "No redis-server is on PATH, so it will now be installed $1."; }

has redis-server && exit 0

# conda-forge comes first, since it needs no root and starts no system service.
for conda in micromamba mamba conda; do
    if has "$conda"; then
        announce "from conda-forge, into $venv/redis"
        if "$conda" create --quiet --yes --prefix "$venv/redis" \
            --override-channels --channel conda-forge redis-server >/dev/null; then
            ln -sf "$venv/redis/bin/redis-server" "$venv/bin/redis-server"
            exit 0
        fi
    fi
done

if has brew; then
    announce "with Homebrew"
    exec brew install redis
fi

if has apt-get; then
    [ "$(id -u)" = 0 ] && sudo="" || sudo=sudo
    announce "with \`${sudo:+sudo }apt-get install redis-server\`"
    $sudo apt-get update -qq
    exec $sudo apt-get install -qq --yes redis-server
fi

echo "No redis-server is on PATH, and there is no apt, Homebrew or conda to install it with." >&2
exit 1
