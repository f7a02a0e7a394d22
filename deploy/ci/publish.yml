# For a repository of skills, as .github/workflows/skills.yml: checks each change, and publishes main.
# Set the variable SKILLGRAPH_URL and the secret SKILLGRAPH_TOKEN, which is a maintainer's. Name your collection below.
name: skills
on: [push, pull_request]
concurrency: skills-${{ github.ref }}
env:
  SKILLGRAPH_URL: ${{ vars.SKILLGRAPH_URL }}
  COLLECTION: payments
jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          curl -fsSL "$SKILLGRAPH_URL/install.sh" | sh
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
        shell: bash
      - run: skillgraph lint .
      - run: skillgraph import . --collection "$COLLECTION" --prune
        if: github.ref == 'refs/heads/main'
        env:
          SKILLGRAPH_TOKEN: ${{ secrets.SKILLGRAPH_TOKEN }}
