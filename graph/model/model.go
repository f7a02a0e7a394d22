// Package model holds the API's input types, and writes and reads its scalars and enums as domain values.
package model

import (
	"bytes"
	"encoding/base64"
	"io"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	fastjson "github.com/segmentio/encoding/json"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Tool is a value of any type that implements the Tool interface.
type Tool any

// MarshalJSON writes the JSON scalar.
func MarshalJSON(value skill.JSON) graphql.Marshaler {
	if value == "" {
		return graphql.Null
	}
	return graphql.WriterFunc(func(w io.Writer) { _, _ = io.WriteString(w, string(value)) })
}

// UnmarshalJSON reads the JSON scalar.
func UnmarshalJSON(value any) (skill.JSON, error) { return skill.NewJSON(value) }

// MarshalBytes writes the Bytes scalar.
func MarshalBytes(data []byte) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) {
		_, _ = w.Write(append(base64.StdEncoding.AppendEncode([]byte{'"'}, data), '"'))
	})
}

// UnmarshalBytes reads the Bytes scalar.
func UnmarshalBytes(value any) ([]byte, error) {
	text, ok := value.(string)
	data, err := base64.StdEncoding.DecodeString(text)
	if !ok || err != nil {
		return nil, skill.Errorf(skill.Invalid, "a file's data must be standard base64 text")
	}
	return data, nil
}

// MarshalAudience writes an Audience.
func MarshalAudience(value skill.Audience) graphql.Marshaler {
	return graphql.MarshalString(string(value))
}

// UnmarshalAudience reads an Audience.
func UnmarshalAudience(value any) (skill.Audience, error) { return enum[skill.Audience](value), nil }

// MarshalLayer writes a Layer.
func MarshalLayer(value skill.Layer) graphql.Marshaler { return graphql.MarshalString(string(value)) }

// UnmarshalLayer reads a Layer.
func UnmarshalLayer(value any) (skill.Layer, error) { return enum[skill.Layer](value), nil }

// MarshalVisibility writes a Visibility.
func MarshalVisibility(value skill.Visibility) graphql.Marshaler {
	return graphql.MarshalString(string(value))
}

// UnmarshalVisibility reads a Visibility.
func UnmarshalVisibility(value any) (skill.Visibility, error) {
	return enum[skill.Visibility](value), nil
}

// MarshalCommandKind writes a CommandKind.
func MarshalCommandKind(value catalog.CommandKind) graphql.Marshaler {
	return graphql.MarshalString(string(value))
}

// UnmarshalCommandKind reads a CommandKind.
func UnmarshalCommandKind(value any) (catalog.CommandKind, error) {
	return enum[catalog.CommandKind](value), nil
}

// MarshalRole writes a Role.
func MarshalRole(value skill.Role) graphql.Marshaler { return graphql.MarshalString(string(value)) }

// UnmarshalRole reads a Role.
func UnmarshalRole(value any) (skill.Role, error) { return enum[skill.Role](value), nil }

// MarshalProposalState writes a ProposalState.
func MarshalProposalState(value skill.ProposalState) graphql.Marshaler {
	return graphql.MarshalString(string(value))
}

// UnmarshalProposalState reads a ProposalState.
func UnmarshalProposalState(value any) (skill.ProposalState, error) {
	return enum[skill.ProposalState](value), nil
}

// enum reads a value that validation has passed. That ignores case in
// variables, and "private" must not end up meaning the commons.
func enum[T ~string](value any) T {
	text, _ := value.(string)
	return T(strings.ToUpper(text))
}

// MarshalString writes a string in one piece. gqlgen's own writes it escape by escape, which is a fifth of a fetch.
func MarshalString(text string) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) {
		var room []byte
		if buffer, ok := w.(*bytes.Buffer); ok {
			buffer.Grow(len(text) + len(text)/8)
			room = buffer.AvailableBuffer()
		}
		_, _ = w.Write(fastjson.AppendEscape(room, text, 0))
	})
}

// UnmarshalString is gqlgen's.
func UnmarshalString(value any) (string, error) { return graphql.UnmarshalString(value) }
