package gate

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/budget"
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

// WriteList answers with a JSON object that has some fields, and a list that is gathered item by item.
func WriteList[T any](w http.ResponseWriter, meter *budget.Meter, fields map[string]any, key string, items []T, convert func(T) any) error {
	list := make([]json.RawMessage, len(items))
	for i, item := range items {
		list[i], _ = json.Marshal(convert(item)) // of plain values
		if err := meter.Grow(len(list[i])); err != nil {
			return err
		}
	}
	fields[key] = list
	WriteJSON(w, http.StatusOK, fields)
	return nil
}
