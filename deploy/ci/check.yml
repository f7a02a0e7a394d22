# For a repository that commits synced skills, as .github/workflows/skills.yml: fails unless they are what its pins say.
# Set the variable SKILLGRAPH_URL and the secret SKILLGRAPH_TOKEN, which may be read-only.
name: skills
on: [push, pull_request]
env:
  SKILLGRAPH_URL: ${{ vars.SKILLGRAPH_URL }}
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          curl -fsSL "$SKILLGRAPH_URL/install.sh" | sh
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
        shell: bash
      - run: skillgraph sync --check
        env:
          SKILLGRAPH_TOKEN: ${{ secrets.SKILLGRAPH_TOKEN }}
