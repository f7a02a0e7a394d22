# NodeSpace's tools, so that a skill written for its agent also works from a shell.
tools:
  - name: search_nodes
    description: Find nodes by type and properties.
    cli_command: nodespace query
  - name: resolve_query
    description: Turn a described query into the nodes that it selects.
    cli_command: nodespace query
  - name: search_semantic
    description: Find nodes by meaning.
    cli_command: nodespace search
  - name: get_node
    description: Read one node.
    cli_command: nodespace node get
  - name: create_node
    description: Create a node.
    cli_command: nodespace node create
  - name: update_node
    description: Change a node's content or properties.
    cli_command: nodespace node update
  - name: delete_node
    description: Delete a node.
    cli_command: nodespace node delete
  - name: update_task_status
    description: Set the status of a task.
    cli_command: nodespace node set-status
  - name: create_schema
    description: Define a type of node.
    cli_command: nodespace schema create
  - name: update_schema
    description: Change a type of node.
    cli_command: nodespace schema update
  - name: create_relationship
    description: Link two nodes.
    cli_command: nodespace relationship create
  - name: get_related_nodes
    description: List the nodes that are linked to one.
    cli_command: nodespace relationship get
  - name: create_nodes_from_markdown
    description: Create a tree of nodes from a Markdown document.
    cli_command: nodespace import file
  - name: list_conflicts
    description: List the open conflicts.
    cli_command: nodespace conflicts list
  - name: get_conflict
    description: Read one conflict.
    cli_command: nodespace conflicts show
  - name: dismiss_conflict
    description: Close a conflict without changing its nodes.
    cli_command: nodespace conflicts dismiss
  - name: adopt_existing_conflict
    description: Settle a conflict in favour of the existing node.
    cli_command: nodespace conflicts adopt
  - name: merge_conflict
    description: Settle a conflict by merging its nodes.
    cli_command: nodespace conflicts merge
  - name: get_workflow_state
    description: Read where a node stands in its workflow.
    cli_command: nodespace playbook get-workflow-state
  - name: route_clarify
    description: Ask the user what an unclear request means. Only a host can do this, so it has no command.
