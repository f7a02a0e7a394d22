package gql

import (
	"bytes"
	"encoding/json"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The files of an import decode several times as fast with fastjson. But that reads each value again for
// every level above it, so it gets only documents that are as flat as an import is.
const bulkBytes, bulkDepth = 64 << 10, 12

func decodeJSON(what string, data []byte, into any, meter *budget.Meter) error {
	depth, err := gate.CheckJSON(data, meter)
	if err != nil {
		return err
	}
	var rest []byte
	if len(data) > bulkBytes && depth <= bulkDepth {
		rest, err = fastjson.Parse(data, into, fastjson.UseNumber)
	} else {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(into)
		rest = data[decoder.InputOffset():]
	}
	if err != nil {
		return skill.Errorf(skill.Invalid, "%s is not the JSON object expected: %v", what, err)
	}
	if len(bytes.TrimSpace(rest)) > 0 {
		return skill.Errorf(skill.Invalid, "%s has more after its JSON object", what)
	}
	return nil
}
