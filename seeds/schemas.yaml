- name: spec
  description: A specification of one change, complete enough to build and to check.
  definition:
    type: object
    required: [title, problem, requirements]
    properties:
      title: {type: string}
      status: {enum: [draft, in-review, accepted, superseded]}
      problem: {type: string, description: "Who is hurt today, and how."}
      non_goals: {type: array, items: {type: string}}
      requirements:
        type: array
        minItems: 1
        items:
          type: object
          required: [statement, check]
          properties:
            statement: {type: string, description: One behaviour that can be observed.}
            check: {type: string, description: How someone will know that it holds.}
      design: {type: string}
      alternatives: {type: array, items: {type: string}}
      open_questions: {type: array, items: {type: string}}
