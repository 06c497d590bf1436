# ducks confines commands with bubblewrap, and the tests cut the coding agents off from the network with it.
if [ "$(uname)" = Linux ] && ! command -v bwrap >/dev/null; then
  [ -x "$TOOLS/bubblewrap/bin/bwrap" ] ||
    micromamba create --yes --quiet --prefix "$TOOLS/bubblewrap" --channel conda-forge bubblewrap
  export PATH="$PATH:$TOOLS/bubblewrap/bin"
fi
