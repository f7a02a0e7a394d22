//go:build harness

package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

// A request is what a harness showed its model.
type request struct {
	// text has every string of the system prompt and the conversation.
	text string
	// results has what each tool call so far returned.
	results []string
	// tools names those that it was offered.
	tools []string
}

// A move is the model's answer: a tool call, or if tool is empty, the end of its turn.
type move struct {
	tool  string
	input object
}

// say ends the turn with a text.
func say(text string) move { return move{input: object{"text": text}} }

func (m move) text() string {
	if text, ok := m.input["text"].(string); ok {
		return text
	}
	return lastWord
}

// A model stands in for the four APIs that the harnesses speak. It understands nothing: a script picks each move.
type model struct {
	url    string
	mu     sync.Mutex
	script func(request) move
	seen   []request
	// toolless says that a request without tools is the script's too.
	toolless bool
}

func newModel(t *testing.T) *model {
	m, mux := &model{}, http.NewServeMux()
	mux.Handle("POST /v1/messages", m.speak(messages))
	mux.Handle("POST /v1/responses", m.speak(responses))
	mux.Handle("POST /v1/chat/completions", m.speak(completions))
	mux.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.PathValue("call"), ":generateContent") { // as for a summary, which is not streamed
			fmt.Fprint(w, asJSON(candidates("", move{})[0]))
			return
		}
		m.speak(candidates)(w, r)
	})
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	m.url = listener.URL
	return m
}

func (m *model) follow(script func(request) move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// take returns the requests since it was last called.
func (m *model) take() (seen []request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen, m.seen = m.seen, nil
	return seen
}

func (m *model) speak(events func(id string, next move) []object) http.HandlerFunc {
	turns := 0
	return func(w http.ResponseWriter, r *http.Request) {
		var body object
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		var next move
		// A request without is a chore, such as naming the conversation.
		if tools, _ := body["tools"].([]any); len(tools) > 0 || m.toolless {
			conversation := []any{
				body["system"], body["instructions"], body["messages"], body["input"], body["systemInstruction"],
				body["contents"],
			}
			m.seen = append(m.seen, request{textOf(conversation), resultsOf(conversation), namesOf(tools)})
			if m.script != nil {
				next = m.script(m.seen[len(m.seen)-1])
			}
		}
		turns++
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events(fmt.Sprint(turns), next) {
			if kind, ok := event["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", kind)
			}
			fmt.Fprintf(w, "data: %s\n\n", asJSON(event))
		}
	}
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // of plain values
	return string(data)
}

func children(value any) []any {
	list, _ := value.([]any)
	fields, _ := value.(object)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		list = append(list, fields[key])
	}
	return list
}

func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text + "\n"
	}
	var text strings.Builder
	for _, child := range children(value) {
		text.WriteString(textOf(child))
	}
	return text.String()
}

func namesOf(tools []any) (names []string) {
	for _, value := range tools {
		tool, _ := value.(object)
		names = append(names, fmt.Sprint(cmp.Or(tool["name"], tool["type"])))
	}
	return names
}

func resultsOf(value any) (results []string) {
	if part, _ := value.(object); part["functionResponse"] != nil {
		return []string{textOf(part["functionResponse"])}
	}
	if part, _ := value.(object); part["type"] == "tool_result" || part["type"] == "function_call_output" ||
		part["type"] == "custom_tool_call_output" || part["role"] == "tool" {
		return []string{textOf([]any{part["content"], part["output"]})}
	}
	for _, child := range children(value) {
		results = append(results, resultsOf(child)...)
	}
	return results
}

const lastWord = "Done."

// messages answers as Anthropic's Messages API does.
func messages(id string, next move) []object {
	block, stop := object{"type": "text", "text": ""}, "end_turn"
	delta := object{"type": "text_delta", "text": next.text()}
	if next.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": next.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": asJSON(next.input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{
			"type": "message_start",
			"message": object{
				"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{},
				"usage": usage,
			},
		},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

// responses answers as OpenAI's Responses API does.
func responses(id string, next move) []object {
	item := object{
		"type": "message", "id": "msg_" + id, "role": "assistant",
		"content": []any{object{"type": "output_text", "text": next.text()}},
	}
	if text, freeform := next.input["freeform"]; freeform {
		item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": next.tool, "input": text}
	} else if next.tool != "" {
		item = object{
			"type": "function_call", "call_id": "call_" + id, "name": next.tool, "arguments": asJSON(next.input),
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id}},
	}
}

// completions answers as OpenAI's Chat Completions API does.
func completions(id string, next move) []object {
	delta, stop := object{"role": "assistant", "content": lastWord}, "stop"
	if next.tool != "" {
		call := object{
			"index": 0, "id": "call_" + id, "type": "function",
			"function": object{"name": next.tool, "arguments": asJSON(next.input)},
		}
		delta, stop = object{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	return []object{
		{"id": id, "choices": []any{object{"index": 0, "delta": delta}}},
		{"id": id, "choices": []any{object{"index": 0, "delta": object{}, "finish_reason": stop}}},
	}
}

// candidates answers as Google's Gemini API does.
func candidates(_ string, next move) []object {
	part := object{"text": lastWord}
	if next.tool != "" {
		part = object{"functionCall": object{"name": next.tool, "args": next.input}}
	}
	return []object{
		{"candidates": []any{object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}}},
	}
}
