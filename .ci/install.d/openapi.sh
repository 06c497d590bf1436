# With this, every REST call in every test is checked against GitHub's OpenAPI description. Only two of its files are kept.
export DUCKS_TEST_OPENAPI="$TOOLS/openapi-24.0.0"
if [ ! -f "$DUCKS_TEST_OPENAPI/ghes-3.19.json" ]; then
  mkdir -p "$DUCKS_TEST_OPENAPI"
  openapi_archive="$TOOLS/$(npm pack --silent --pack-destination "$TOOLS" @octokit/openapi@24.0.0)"
  tar -xzf "$openapi_archive" -C "$DUCKS_TEST_OPENAPI" --strip-components=2 package/generated/{api.github.com,ghes-3.19}.json
  rm "$openapi_archive"
fi
