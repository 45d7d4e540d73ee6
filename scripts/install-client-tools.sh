#!/bin/sh
# Installs what is missing of the compilers and libraries for `make test-clients`.
# Kotlin and Dart go into the folder $1. Java's libraries are looked for in the folder $2.
set -eu
tools=$1 jars=$2 scripts=$(dirname "$0")

"$scripts/install-tools.sh" javac

missing=
for pair in gson:libgoogle-gson-java okhttp:libokhttp-java okio:libokio-java \
    geronimo-annotation-1.3-spec:libgeronimo-annotation-1.3-spec-java; do
    [ -e "$jars/${pair%:*}.jar" ] || missing="$missing ${pair#*:}"
done
# shellcheck disable=SC2086
[ -z "$missing" ] || "$scripts/apt-install.sh" $missing

PATH="$PATH:$tools/bin"
missing=
command -v kotlinc >/dev/null || missing="kotlin=2.3"
command -v dart >/dev/null || missing="$missing dart-sdk=3.12"
[ -n "$missing" ] || exit 0

for installer in micromamba mamba conda; do
    command -v $installer >/dev/null || continue
    if [ -d "$tools/conda-meta" ]; then verb=install; else verb=create; fi
    # shellcheck disable=SC2086
    exec $installer $verb --yes --quiet --prefix "$PWD/$tools" \
        --override-channels --channel conda-forge $missing
done
echo "Put Kotlin 2 (kotlinc) and Dart 3 (dart) on the PATH, then try again. Or install" >&2
echo "micromamba, with which this fetches them from conda-forge: $missing" >&2
exit 1
