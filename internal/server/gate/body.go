package gate

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	maxBodyBytes = 32 << 20
	// A body or an answer past smallBodyBytes gets a deadline in proportion to its size.
	smallBodyBytes = 64 << 10
	// maxValues bounds the memory of decoded JSON, which for tiny values is many times its text.
	maxValues = 200_000
)

var errBodyTooLarge = skill.Errorf(skill.TooLarge, "the request is larger than the limit of 32 MiB")

// ReadBody reads a request's body, once the caller's budget has room for it.
func ReadBody(w http.ResponseWriter, r *http.Request, meter *budget.Meter) (body []byte, err error) {
	if r.ContentLength > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	err = meter.Pause(func() error {
		if r.ContentLength < 0 {
			body, err = readUnknownLength(w, r, meter)
		} else {
			body, err = readKnownLength(w, r, meter)
		}
		return err
	})
	return body, err
}

func readKnownLength(w http.ResponseWriter, r *http.Request, meter *budget.Meter) ([]byte, error) {
	if err := reserveBody(w, meter, r.ContentLength); err != nil {
		return nil, err
	}
	body := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, body)
	return body, readError(err)
}

// readUnknownLength takes a body that is not small for one of the largest.
func readUnknownLength(w http.ResponseWriter, r *http.Request, meter *budget.Meter) ([]byte, error) {
	if err := meter.Reserve(smallBodyBytes); err != nil {
		return nil, err
	}
	var body bytes.Buffer
	if _, err := io.CopyN(&body, r.Body, smallBodyBytes); errors.Is(err, io.EOF) {
		return body.Bytes(), nil
	} else if err != nil {
		return nil, readError(err)
	}
	const rest = maxBodyBytes - smallBodyBytes
	if err := reserveBody(w, meter, rest); err != nil {
		return nil, err
	}
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, rest))
	return body.Bytes(), readError(err)
}

func reserveBody(w http.ResponseWriter, meter *budget.Meter, size int64) error {
	err := meter.Reserve(size)
	if size > smallBodyBytes {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(transferTime(size)))
	}
	return err
}

func readError(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errBodyTooLarge
	} else if err != nil {
		return skill.Errorf(skill.Invalid, "the request's body was cut short, or came too slowly")
	}
	return nil
}

// CheckJSON refuses a document that decoding would change or inflate, and reserves the memory of its values.
// It returns how deeply the document nests, or 0 for a small one.
func CheckJSON(data []byte, meter *budget.Meter) (deepest int, _ error) {
	if !utf8.Valid(data) {
		return 0, skill.Errorf(skill.Invalid, "the request is not UTF-8")
	}
	const fewBytes, valueBytes = 1 << 10, 50
	if len(data) <= fewBytes {
		return 0, nil
	}
	values, depth := 0, 0
	for i := 0; i < len(data) && values <= maxValues; i++ {
		switch data[i] {
		case '"':
			i += 1 + stringLength(data[i+1:])
		case ',':
			values++
		case '[', '{':
			values++
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth--
		}
	}
	if values > maxValues {
		return 0, skill.Errorf(skill.TooLarge, "the request holds more than %d JSON values; split it", maxValues)
	}
	return deepest, meter.Reserve(int64(values) * valueBytes)
}

// stringLength is the number of bytes before the quote that ends a JSON string, or all of them if none does.
func stringLength(data []byte) int {
	for from := 0; ; {
		found := bytes.IndexByte(data[from:], '"')
		if found < 0 {
			return len(data)
		}
		before := data[from : from+found]
		if backslashes := len(before) - len(bytes.TrimRight(before, `\`)); backslashes%2 == 0 {
			return from + found
		}
		from += found + 1
	}
}
