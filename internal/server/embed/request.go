package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	// requestTimeout allows for a server that loads its model on the first call.
	requestTimeout = 2 * time.Minute
	// maxAnswerBytes is several times a full batch of the widest vectors in use.
	maxAnswerBytes = 16 << 20
)

// ErrRefused marks a failure that the text may have caused, so that other texts may still succeed.
var ErrRefused = errors.New("the embeddings endpoint refused the request")

// ErrUnreachable marks a request that got no answer.
var ErrUnreachable = errors.New("the embeddings endpoint did not answer")

var errMalformed = errors.New(
	"the embeddings endpoint did not answer with one vector for each text, in OpenAI's format; check the URL",
)

// A statusError is an answer other than 200.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	message := fmt.Sprintf("the embeddings endpoint answered %d %s", e.code, http.StatusText(e.code))
	switch {
	case e.code == http.StatusUnauthorized, e.code == http.StatusForbidden:
		return message + "; check the key"
	case e.code == http.StatusNotImplemented:
		return message + "; start it with embeddings enabled"
	case e.code < http.StatusInternalServerError && e.code != http.StatusTooManyRequests:
		return message + "; check the URL and the model's name"
	}
	return message
}

// Is counts 500 as a refusal, because that is what llama.cpp answers to a text that is too long.
func (e *statusError) Is(target error) bool {
	return target == ErrRefused && slices.Contains([]int{
		http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
		http.StatusInternalServerError,
	}, e.code)
}

// RetryAfter is how long to leave the model alone after it failed with err; 0 if nothing says.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*LoadError](err); ok {
		return e.retryAfter
	}
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.retryAfter
	}
	return 0
}

func retryAfter(header string) time.Duration {
	const longest = 10 * time.Minute
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longest)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(at), 0), longest)
	}
	return 0
}

// post makes one request, and returns the texts' vectors in order.
func (c *remote) post(ctx context.Context, prefix string, texts ...string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := c.newRequest(ctx, prefix, texts)
	if err != nil {
		return nil, unreachable(err)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, &statusError{code: response.StatusCode, retryAfter: retryAfter(response.Header.Get("Retry-After"))}
	case err != nil:
		return nil, unreachable(err)
	}
	return decode(answer, len(texts))
}

func (c *remote) newRequest(ctx context.Context, prefix string, texts []string) (*http.Request, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = prefix + text
	}
	body, err := json.Marshal(map[string]any{"model": c.options.Model, "input": input})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.options.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // not sent; it lets net/http try again on a connection that went stale
	if c.options.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.Key)
	}
	return request, nil
}

// unreachable leaves out the URL, whose query may hold a key.
func unreachable(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

// decode orders the vectors by their index, since the format promises no order.
func decode(answer []byte, count int) ([][]float32, error) {
	var list struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if json.Unmarshal(answer, &list) != nil || len(list.Data) != count {
		return nil, errMalformed
	}
	vectors := make([][]float32, count)
	for at, item := range list.Data {
		if item.Index != nil {
			at = *item.Index
		}
		if at < 0 || at >= count || vectors[at] != nil || len(item.Embedding) == 0 {
			return nil, errMalformed
		}
		vectors[at] = item.Embedding
	}
	return vectors, nil
}
