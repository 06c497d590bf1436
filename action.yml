name: ducks
description: Run the ducks command that a comment, a pull request or a workflow dispatch asks for
inputs:
  token:
    description: The token that ducks reads and writes the repository with
    default: ${{ github.token }}
runs:
  using: node24
  main: scripts/action/main.js
  post: scripts/action/post.js
  post-if: ${{ !success() }}
branding:
  icon: git-pull-request
  color: yellow
