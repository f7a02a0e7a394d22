# For a repository of skills, as .github/workflows/skills.yml: checks each change, and publishes main.
# Set the variable SKILLGRAPH_URL and the secret SKILLGRAPH_TOKEN, which is a maintainer's. Name your collection below.
name: skills
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency: skills-${{ github.ref }}
env:
  SKILLGRAPH_URL: ${{ vars.SKILLGRAPH_URL }}
  COLLECTION: payments
jobs:
  publish:
    # GitHub keeps the repository's variables and secrets from forks, and its secrets from Dependabot.
    if: >-
      github.event_name != 'pull_request' ||
      github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          fetch-depth: 0 # so that import can tell whether this commit is older than the last one
      - run: |
          curl -fsSL "$SKILLGRAPH_URL/install.sh" | sh
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
        shell: bash
      - run: skillgraph lint .
      - run: skillgraph import . --collection "$COLLECTION" --prune
        if: github.ref == 'refs/heads/main'
        env:
          SKILLGRAPH_TOKEN: ${{ secrets.SKILLGRAPH_TOKEN }}
