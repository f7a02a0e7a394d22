package skill

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSON is a value in canonical form (compact, keys sorted, numbers as written),
// so that == compares values. The empty string is null.
type JSON string

// NewJSON returns the canonical form of a decoded value.
func NewJSON(value any) (JSON, error) {
	if value == nil {
		return "", nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", Errorf(Invalid, "not a JSON value: %v", err)
	}
	return JSON(strings.TrimSuffix(text.String(), "\n")), nil
}

// Value decodes j, with numbers as json.Number. It is nil for null and for text that is not JSON.
func (j JSON) Value() any {
	decoder := json.NewDecoder(strings.NewReader(string(j)))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || decoder.InputOffset() < int64(len(strings.TrimSpace(string(j)))) {
		return nil
	}
	return value
}

// Object decodes j, and is nil unless it is an object.
func (j JSON) Object() map[string]any {
	object, _ := j.Value().(map[string]any)
	return object
}

// MarshalJSON writes the value itself.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON reads any value into canonical form.
func (j *JSON) UnmarshalJSON(data []byte) (err error) {
	*j, err = NewJSON(JSON(data).Value())
	return err
}

// Indented is the value as a person reads it.
// One that may nest so deeply that its indentation would take megabytes stays on one line.
func (j JSON) Indented() string {
	const maxIndentBytes = 4 << 20
	maxDepth := strings.Count(string(j), "[") + strings.Count(string(j), "{")
	if maxLines := 2*maxDepth + strings.Count(string(j), ","); maxDepth*maxLines > maxIndentBytes {
		return string(j)
	}
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(j), "", "  ") // it is valid, or empty
	return text.String()
}
