#!/bin/sh
# Installs the last commit, as a wheel and from a git URL, each into a clean environment with no extras.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

git -C "$checkout" ls-tree -r --name-only HEAD:src/whitecap | sort >committed
contents() { (cd "$1" && find . -type f | cut -c3- | sort); }

check() {
    echo "== $2"
    "$python" -m venv "$1"
    "$1/bin/pip" install --quiet "$2"
    package=$("$1/bin/python" -c "import whitecap; print(*whitecap.__path__)")
    contents "$package" >installed
    grep -v __pycache__ installed | diff committed - # the kernels and py.typed too
    if "$1/bin/pip" list --format freeze | grep -iE '^(cupy|dask|nvidia|torch)'; then
        echo "a plain install must not bring these" && exit 1
    fi
    chmod -R a-w "$1"
    WHITECAP_CACHE_DIR="$scratch/$1-kernels" "$1/bin/whitecap" demo
    contents "$package" | diff installed - # root could write there in spite of chmod
}

# By way of the source archive, so that it must be complete too.
git clone --quiet "$checkout" clone
"$python" -m venv builder
builder/bin/pip install --quiet build
builder/bin/python -m build --outdir dist clone >/dev/null
check from-wheel dist/*.whl
check from-git "git+file://$checkout"
