package mcpext

import (
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxWords is how many words of input Claude Code can pass.
// It gives each declared argument one word, and drops the rest.
const maxWords = 100

// Arguments declares a prompt's input for the client with a name or a user agent.
func Arguments(client string) []*mcp.PromptArgument {
	arguments := []*mcp.PromptArgument{{Name: "input", Description: "What to run the skill on."}}
	if strings.HasPrefix(client, "claude-code") {
		for n := 2; n <= maxWords; n++ {
			arguments = append(arguments, &mcp.PromptArgument{Name: strconv.Itoa(n)})
		}
	}
	return arguments
}

// Input joins the arguments again.
func Input(arguments map[string]string) string {
	words := []string{arguments["input"]}
	for n := 2; n <= maxWords; n++ {
		if word := arguments[strconv.Itoa(n)]; word != "" {
			words = append(words, word)
		}
	}
	if arguments[strconv.Itoa(maxWords)] != "" {
		words = append(words, "… (this is cut short: ask the user for the rest, unless their command shows it)")
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// ClientOf names the client that lists prompts; it is empty if the request does not say.
func ClientOf(request *mcp.ListPromptsRequest) string {
	if info := request.ClientInfo(); info != nil && info.Name != "" {
		return info.Name
	}
	if request.Extra != nil {
		return request.Extra.Header.Get("User-Agent")
	}
	return ""
}
