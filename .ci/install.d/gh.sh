# The tests drive the sandbox with GitHub's own client.
command -v gh >/dev/null || debian gh
