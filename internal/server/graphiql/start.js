// @ts-check
const examples = `# Press the run button and pick an operation.
# On a server with tokens, sign in to the console at / first, or set this under Headers:
#   {"Authorization": "Bearer TOKEN"}

query List {
  skills(first: 10) {
    version
    totalCount
    nodes { name description }
  }
}

query Get {
  skill(name: "retiring-skills") {
    instructions(audience: CLI)
    toolCommands { tool command }
    provenance { origin author revision }
  }
}

query Match {
  skillMatch(task: "write release notes") {
    confidence
    skill { name }
    explanation { terms { term score } }
  }
}

query Turn {
  turn(message: "/research uv vs poetry") { owner message }
}

mutation Create {
  createSkill(input: {
    name: "Saying Hello"
    description: "Greet a new teammate."
    body: "Use search_skills to find the onboarding steps."
    layer: PRIVATE
  }) {
    version
    skill { id toolCommands { tool command } }
  }
}

# Run this, then Create in a second browser tab.
subscription Watch {
  skillsChanged { version added changed removed }
}
`;

const { GraphiQL, React, ReactDOM } = /** @type {any} */ (window);
const send = GraphiQL.createFetcher({
  url: "/graphql",
  subscriptionUrl: location.origin.replace(/^http/, "ws") + "/graphql",
  enableIncrementalDelivery: false,
});

/**
 * GraphiQL tries a refused websocket again for most of a minute, so a subscription first asks over HTTP whether the
 * caller is let in.
 * @param {{query: string, operationName?: string}} request @param {any} options
 */
async function fetcher(request, options) {
  const isSubscription = options?.documentAST?.definitions.some(
    (/** @type {any} */ d) => d.operation === "subscription" && (!request.operationName || d.name?.value === request.operationName),
  );
  if (isSubscription) {
    const answer = await send({ query: "{ __typename }" }, { headers: options.headers });
    if (answer.errors) return answer;
  }
  return send(request, options);
}

// Its history holds what people wrote, so it lasts only as long as the page.
/** @type {Map<string, string>} */
const kept = new Map();
const storage = {
  getItem: (/** @type {string} */ key) => kept.get(key) ?? null,
  setItem: kept.set.bind(kept),
  removeItem: kept.delete.bind(kept),
  clear: kept.clear.bind(kept),
  get length() {
    return kept.size;
  },
};
ReactDOM.createRoot(document.getElementById("graphiql")).render(
  React.createElement(GraphiQL, { fetcher, storage, defaultQuery: examples }),
);
