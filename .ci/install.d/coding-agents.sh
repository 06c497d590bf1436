# The claude-code and codex providers are tested with their makers' programs. The tests take them from this variable
# alone, so that they never start a copy that somebody has logged in to.
coding_agents="$TOOLS/claude-code-2.1.358-codex-0.177.4"
[ -x "$coding_agents/node_modules/.bin/codex" ] ||
  npm install --silent --no-audit --no-fund --prefix "$coding_agents" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
export DUCKS_TEST_PROGRAMS="$coding_agents/node_modules/.bin"
