package embed

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const secret = "sk-secret"

func clientOf(t *testing.T, options Options, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	options.URL, options.Model = server.URL+options.URL, "small"
	client, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// measuring answers, in reverse order, with each text's length as its vector, unless status refuses the request.
func measuring(t *testing.T, status func(input []string) int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || request.Model != "small" ||
			r.URL.Path != "/v1/embeddings" {
			t.Errorf("%s got %+v: %v", r.URL, request, err)
		}
		var data []any
		for i, text := range slices.Backward(request.Input) {
			data = append(data, map[string]any{"index": i, "embedding": []int{len(text)}})
		}
		w.WriteHeader(status(request.Input))
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}
}

func TestTheURLIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:11434":                       "http://localhost:11434/v1/embeddings",
		"http://localhost:11434/":               "http://localhost:11434/v1/embeddings",
		"http://localhost:11434/api/embed":      "http://localhost:11434/v1/embeddings",
		"https://host/v1/":                      "https://host/v1/embeddings",
		"https://host/v1/embeddings":            "https://host/v1/embeddings",
		"https://host/v1beta/openai":            "https://host/v1beta/openai/embeddings",
		"https://host/d/embeddings?version=1.0": "https://host/d/embeddings?version=1.0",
	} {
		if got, err := endpoint(typed, ""); err != nil || got.String() != want {
			t.Errorf("%q gave %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestASecretNeverCrossesTheNetworkUnencrypted(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ typed, key, scheme string }{
		{"api.example/v1", secret, "https"},
		{"10.0.0.7:8080", secret, "https"},
		{"localhost.example", secret, "https"},
		{"api.example/v1?key=" + secret, "", "https"},
		{"me:" + secret + "@api.example", "", "https"},
		{"http://api.example/v1", secret, refused},
		{"HTTP://api.example/v1?key=" + secret, "", refused},
		{"localhost:11434", secret, "http"},
		{"http://[::1]:11434", secret, "http"},
		{"ollama:11434", "", "http"},
		{"http://ollama:11434", "", "http"},
	} {
		got, err := endpoint(c.typed, c.key)
		if err == nil && got.Scheme != c.scheme ||
			err != nil && (c.scheme != refused || strings.Contains(err.Error(), secret)) {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
	}
}

func TestBadOptionsAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, options := range []Options{
		{Model: "m"},
		{URL: "host"},
		{URL: "ftp://host", Model: "m"},
		{URL: "http://me:" + secret + "@bad host", Model: "m"},
		{URL: "host", Model: "m", Key: secret + "\nmore"},
	} {
		if _, err := New(options); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}

func TestDocumentsGoInSmallBatchesAndComeBackInOrder(t *testing.T) {
	var sizes []int
	answer := measuring(t, func(input []string) int {
		sizes = append(sizes, len(input))
		return http.StatusOK
	})
	client := clientOf(t, Options{Key: secret + "\n", DocumentPrefix: "d: "},
		func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); got != "Bearer "+secret {
				t.Errorf("authorized as %q", got)
			}
			answer(w, r)
		})
	texts, want := []string{strings.Repeat("x", 5000)}, [][]float32{{3 + MaxTextBytes}}
	for size := 1; size <= BatchSize; size++ {
		texts, want = append(texts, strings.Repeat("x", size)), append(want, []float32{float32(3 + size)})
	}
	got, err := client.Documents(t.Context(), texts)
	if diff := cmp.Diff(want, got); diff != "" || err != nil || !slices.Equal(sizes, []int{BatchSize, 1}) {
		t.Errorf("batches of %v: %v\n%s", sizes, err, diff)
	}
}

func TestALongTaskSendsItsStartAndEnd(t *testing.T) {
	var sent string
	client := clientOf(t, Options{QueryPrefix: "q: "}, measuring(t, func(input []string) int {
		sent = input[0]
		return http.StatusOK
	}))
	if _, err := client.Query(t.Context(), "first"+strings.Repeat("报", 5000)+"last", false); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(sent, "q: first") || !strings.HasSuffix(sent, "last") || len(sent) > 3+MaxTextBytes ||
		strings.ContainsRune(sent, utf8.RuneError) {
		t.Errorf("sent %q", sent)
	}
}

func TestATextTooLongIsShortenedAndARefusedOneSpoilsNoOther(t *testing.T) {
	for _, refusal := range []int{
		http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusInternalServerError,
	} {
		client := clientOf(t, Options{}, measuring(t, func(input []string) int {
			if slices.ContainsFunc(input, func(text string) bool { return len(text) > 300 || text == "poison" }) {
				return refusal
			}
			return http.StatusOK
		}))
		got, err := client.Documents(t.Context(), []string{"a", strings.Repeat("x", 800), "poison", "abc"})
		if diff := cmp.Diff([][]float32{{1}, {200}, nil, {3}}, got); diff != "" || err != nil {
			t.Errorf("with %d: %v\n%s", refusal, err, diff)
		}
	}
}

func TestAServerThatRefusesEverythingIsAFailureAndNoTextsFault(t *testing.T) {
	client := clientOf(t, Options{}, measuring(t, func([]string) int { return http.StatusInternalServerError }))
	if got, err := client.Documents(t.Context(), []string{"a", "b"}); err == nil {
		t.Errorf("got %v", got)
	}
}

func TestAFailureSaysWhatToCheckAndQuotesNeitherKeyNorTask(t *testing.T) {
	for status, want := range map[int]string{
		http.StatusUnauthorized:      "check the key",
		http.StatusNotFound:          "the model's name",
		http.StatusNotImplemented:    "embeddings enabled",
		http.StatusTemporaryRedirect: "307",
		http.StatusOK:                "OpenAI's format",
		0:                            "did not answer",
	} {
		client := clientOf(t, Options{URL: "?key=" + secret, Key: secret},
			func(w http.ResponseWriter, r *http.Request) {
				if status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
				_ = r.Write(w)
			})
		_, err := client.Query(t.Context(), "my private task", false)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) ||
			strings.Contains(err.Error(), "private") {
			t.Errorf("status %d gave %v, want %q", status, err, want)
		}
	}
}

func TestARateLimitSaysHowLongToWait(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "86400": 10 * time.Minute, "soon": 0, "Mon, 02 Jan 2006 15:04:05 GMT": 0,
	} {
		client := clientOf(t, Options{}, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		if _, err := client.Documents(t.Context(), []string{"a"}); err == nil || errors.Is(err, ErrRefused) ||
			RetryAfter(err) != want {
			t.Errorf("%q gave %v and a wait of %v", header, err, RetryAfter(err))
		}
	}
}

func TestAnAnswerMustHoldOneVectorForEachText(t *testing.T) {
	for answer, valid := range map[string]bool{
		`{"data":[{"embedding":[1]},{"embedding":[2]}]}`:                     true,
		`{"data":[{"embedding":[1]}]}`:                                       false,
		`{"data":[{"index":0,"embedding":[1]},{"index":0,"embedding":[2]}]}`: false,
		`{"data":[{"index":0,"embedding":[1]},{"index":2,"embedding":[2]}]}`: false,
		`{"data":[{"embedding":[1]},{"embedding":[]}]}`:                      false,
		`<html>`: false,
	} {
		if got, err := decode([]byte(answer), 2); (err == nil) != valid {
			t.Errorf("%s gave %v, %v", answer, got, err)
		}
	}
}

func TestAnIDFollowsTheModelThePrefixAndTheTextThatIsSent(t *testing.T) {
	id := func(options Options, text string) string { return (&Client{options: options}).ID(text) }
	long := strings.Repeat("x", MaxTextBytes)
	base := id(Options{Model: "a"}, long)
	if got := id(Options{Model: "a", URL: "other", Key: "k", QueryPrefix: "q"}, long+" unsent"); got != base {
		t.Errorf("the same vector is called %s and %s", base, got)
	}
	if slices.Contains([]string{
		id(Options{Model: "b"}, long), id(Options{Model: "a", DocumentPrefix: "d"}, long), id(Options{Model: "a"}, "y"),
	}, base) {
		t.Errorf("different vectors share the id %s", base)
	}
}
