# ducks confines commands with bubblewrap, and the tests cut the coding agents off from the network with it.
if [ "$(uname)" = Linux ] && ! command -v bwrap >/dev/null; then debian bubblewrap; fi
