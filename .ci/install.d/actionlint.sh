# The tests lint the workflows and the action with actionlint, which runs shellcheck on their scripts.
if ! command -v actionlint >/dev/null; then
  [ -x "$TOOLS/actionlint/bin/actionlint" ] ||
    micromamba create --yes --quiet --prefix "$TOOLS/actionlint" --channel conda-forge actionlint shellcheck
  export PATH="$PATH:$TOOLS/actionlint/bin"
fi
