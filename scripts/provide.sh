#!/bin/sh
# Usage: provide.sh PROGRAM PACKAGE...
# Unless PROGRAM is on the PATH, install the conda-forge packages under $TOOLS and put a launcher in .venv/bin.
set -eu
program=$1
shift
command -v "$program" >/dev/null && exit 0
manager=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "$program is not on the PATH, and there is no micromamba, mamba or conda to install it." >&2
    exit 1
}
prefix=$TOOLS/$program
[ -x "$prefix/bin/$program" ] || "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"

# conda-forge's builds work only inside their activated environment.
cat >".venv/bin/$program" <<LAUNCHER
#!/bin/sh
export QUARTO_PYTHON="\${QUARTO_PYTHON:-$PWD/.venv/bin/python}"
exec "$manager" run --prefix "$prefix" "$prefix/bin/$program" "\$@"
LAUNCHER
chmod +x ".venv/bin/$program"
