# For a repository that commits synced skills, as .github/workflows/skills.yml: fails unless they are what its pins say.
# Set the variable SKILLGRAPH_URL and the secret SKILLGRAPH_TOKEN, which may be read-only.
name: skills
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  SKILLGRAPH_URL: ${{ vars.SKILLGRAPH_URL }}
jobs:
  check:
    # GitHub keeps the repository's variables and secrets from forks, and its secrets from Dependabot.
    if: >-
      github.event_name != 'pull_request' ||
      github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          fetch-depth: 0
      - run: |
          curl -fsSL "$SKILLGRAPH_URL/install.sh" | sh
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
        shell: bash
      - run: skillgraph sync --check
        env:
          SKILLGRAPH_TOKEN: ${{ secrets.SKILLGRAPH_TOKEN }}
