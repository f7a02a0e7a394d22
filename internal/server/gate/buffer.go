package gate

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/budget"
)

// Buffer gathers an answer at a caller's cost. A write fails once the answer is too large, or the caller has left.
type Buffer struct {
	Meter *budget.Meter
	data  bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	if err := b.Meter.Check(); err != nil {
		return 0, err
	}
	if err := b.Meter.Grow(len(p)); err != nil {
		return 0, err
	}
	return b.data.Write(p)
}

// Bytes is what was written.
func (b *Buffer) Bytes() []byte { return b.data.Bytes() }

// WriteList answers with what EncodeList makes.
func WriteList[T any](
	w http.ResponseWriter, meter *budget.Meter, fields map[string]any, key string, items []T, convert func(T) any,
) error {
	data, err := EncodeList(meter, fields, key, items, convert)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(data) // fails only when the client has gone
	}
	return err
}

// EncodeList makes a JSON object that has some fields, and a list that is gathered item by item.
func EncodeList[T any](
	meter *budget.Meter, fields map[string]any, key string, items []T, convert func(T) any,
) ([]byte, error) {
	list := make([]json.RawMessage, len(items))
	for i, item := range items {
		list[i], _ = json.Marshal(convert(item)) // of plain values
		if err := meter.Grow(len(list[i])); err != nil {
			return nil, err
		}
	}
	fields[key] = list
	data, err := json.Marshal(fields)
	return append(data, '\n'), err
}
