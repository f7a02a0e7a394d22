# Skillgraph's own tools. The MCP server offers exactly these.
tools:
  - name: search_skills
    description: >-
      Find the skills that fit a task, best first, each with its instructions if there is room.
      Returns nothing when none fits.
    cli_command: skillgraph match
    parameter_schema:
      type: object
      properties:
        task: {type: string, description: "What you are about to do, in a sentence or two."}
        first: {type: integer, minimum: 1, maximum: 50, description: "The most skills to return; 3 if absent."}
        collection: &collection {type: string, description: "Look in this collection, and not in the project's skills."}
      required: [task]

  - name: get_skill
    description: Get one skill's instructions, schemas and list of files.
    cli_command: skillgraph get
    parameter_schema:
      type: object
      properties:
        name: &skill {type: string, description: "The skill's name, slug or id. COLLECTION:NAME finds one in any collection."}
        revision: &revision {type: integer, minimum: 1, description: "An earlier revision; the newest if absent."}
        source: {type: boolean, description: "Get the SKILL.md as its author wrote it, to edit it for save_skill."}
      required: [name]

  - name: get_skill_graph
    description: List the skills and tools that a skill uses, and the skills that refer to it.
    cli_command: skillgraph graph
    parameter_schema:
      type: object
      properties:
        name: *skill
      required: [name]

  - name: list_skills
    description: List the name and description of each skill, a page at a time, with the list's version.
    cli_command: skillgraph list
    parameter_schema:
      type: object
      properties:
        name: {type: string, description: Only the skills with this in their name. It may be mistyped.}
        after: {type: string, description: The cursor that the page before gave.}
        collection: *collection

  - name: read_skill_file
    description: Read a script, reference or asset that is bundled with a skill.
    cli_command: skillgraph file
    parameter_schema:
      type: object
      properties:
        name: *skill
        path: {type: string, description: "The file's path, as the skill lists it. SKILL.md gives the instructions."}
        revision: *revision
        offset: {type: integer, minimum: 0, description: "To read a long text in parts: 0 for the first, then what each part gives."}
      required: [name, path]

  - name: save_skill
    description: >-
      Create a skill from the text of a SKILL.md, or change one. To change one, start from get_skill with source,
      and give name and expected_revision. Its files stay, and so do the frontmatter keys that you leave out.
      In a collection with review, it makes a proposal.
    cli_command: skillgraph import
    parameter_schema:
      type: object
      properties:
        markdown: {type: string, description: "The whole SKILL.md: frontmatter with name and description, then the body."}
        name: {type: string, description: "The skill to change, by the name that it has now. Another name in the markdown renames it."}
        exact: {type: boolean, description: Drop the frontmatter keys and rule markers that the markdown leaves out.}
        collection: {type: string, description: "The collection for a new skill; the commons if absent."}
        private: {type: boolean, description: Save it where only this user sees it.}
        expected_revision: {type: integer, description: "To replace a skill, the revision that you read. Leave it out to create one."}
      required: [markdown]

  - name: propose_skill
    description: >-
      Offer a new skill, a change or a retirement for a person to review. Agents get nothing of it until they approve.
      Give markdown for new words, or only name to offer one of the user's private skills.
    cli_command: skillgraph propose
    parameter_schema:
      type: object
      properties:
        markdown: {type: string, description: "The whole SKILL.md, as for save_skill."}
        name: {type: string, description: "The skill to change, offer or retire; or the id of the user's proposal, to update it."}
        collection: {type: string, description: "The collection for a new or private skill; the commons if absent."}
        note: {type: string, description: Tells the reviewers why.}
        retire: {type: boolean, description: Propose to archive the skill.}
        expected_revision: {type: integer, description: "For a change, the revision that you read."}

  - name: get_proposal
    description: Get a proposal's state, comments, findings and diff. Without an id, list the open ones that the user made or may review.
    cli_command: skillgraph proposal show
    parameter_schema:
      type: object
      properties:
        id: {type: string, description: "The proposal's id."}

  - name: teach_skill
    description: Give a skill example tasks that should find it, in the words that people use, or take some away.
    cli_command: skillgraph teach
    parameter_schema:
      type: object
      properties:
        name: *skill
        add: {type: array, items: {type: string}, description: "Tasks to add."}
        remove: {type: array, items: {type: string}, description: "Tasks to take away."}
        generated:
          type: boolean
          description: >-
            You wrote the tasks to add yourself: about 12 casual messages of 3 to 15 words.
            They replace the skill's earlier generated ones, and people's own stay.
        note: {type: string, description: "For the reviewers, if this makes a proposal."}
      required: [name]

  - name: report_skill
    description: >-
      Tell a skill's maintainers that one of its steps is wrong or out of date.
      Not for a fault of the user's machine or project.
    cli_command: skillgraph report
    parameter_schema:
      type: object
      properties:
        name: *skill
        text: {type: string, description: "Which step failed, and how, in at most 500 characters. No secrets or user data."}
        revision: {type: integer, minimum: 1, description: "The one that you followed, as its banner gave it."}
      required: [name, text]

  - name: get_skill_usage
    description: Report which skills are used, which are suggested but seldom taken, and which are unused.
    cli_command: skillgraph usage
    parameter_schema:
      type: object
      properties:
        name: {type: string, description: "Only this skill."}
        collection: {type: string, description: "Only this collection's skills."}
        days: {type: integer, minimum: 1, maximum: 400, description: "How far back; 30 if absent."}

  - name: archive_skill
    description: Take a skill out of lists and matches. It can be brought back. Call it with preview first.
    cli_command: skillgraph archive
    parameter_schema:
      type: object
      properties:
        name: *skill
        preview: &preview {type: boolean, description: "Change nothing, and list the skills and projects that rely on it."}
      required: [name]

  - name: deprecate_skill
    description: Stop offering a skill, and offer its successor for the same tasks. It still works by name, under a notice.
    cli_command: skillgraph deprecate
    parameter_schema:
      type: object
      properties:
        name: *skill
        reason: {type: string, description: "Why. Everyone who gets the skill is told it."}
        successor: {type: string, description: "The skill to use instead."}
        lift: {type: boolean, description: Offer the skill again. It needs no reason.}
      required: [name]

  - name: recall_skill
    description: >-
      Take a dangerous skill back from everyone at once, pinned projects included.
      First call it with preview, show the user the answer, and ask them.
    cli_command: skillgraph recall
    parameter_schema:
      type: object
      properties:
        name: *skill
        reason: {type: string, description: "Why. Everyone who asks for the skill is told it."}
        revision: {type: integer, minimum: 1, description: "Only this revision; all if absent, or with restore the newest."}
        restore: {type: boolean, description: Make the last good revision the newest.}
        preview: {type: boolean, description: "Change nothing, and say what it would take back, and from whom."}
      required: [name, reason]

  - name: delete_skill
    description: Delete a skill at once, leaving only its history. Call it with preview first, and ask the user.
    cli_command: skillgraph delete
    parameter_schema:
      type: object
      properties:
        name: *skill
        preview: *preview
      required: [name]
