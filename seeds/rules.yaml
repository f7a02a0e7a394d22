- id: archiving
  agent: |
    Call archive_skill with the skill's name. No tool undoes it, so tell the user
    that a person can bring the skill back from the console or the command line.
  cli: |
    Run `skillgraph archive NAME`. Tell the user that `skillgraph unarchive NAME` brings it back.

- id: deleting
  agent: |
    Tell the user which skill you will delete, and wait for a clear yes. Then call
    delete_skill once: it deletes at once, with no preview.
  cli: |
    Run `skillgraph delete NAME`. Without a terminal it only prints what would go. Show the
    user that preview and wait for a clear yes. Then run `skillgraph delete NAME --yes`.

- id: saving
  agent: |
    Call save_skill with the whole text. To replace a skill, also pass the revision that
    you read; on a conflict, read it again and merge, since someone else saved first.
  cli: |
    Write it to `NAME/SKILL.md`, with any scripts beside it. Run `skillgraph lint NAME` and mend
    what it finds, then `skillgraph import NAME`. On a conflict, ask the user before you add `--force`.
