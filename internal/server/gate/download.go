package gate

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Binary is the content type of bytes that a browser must not interpret.
const Binary = "application/octet-stream"

// ReadFile reads a skill's bundled file, to be sent as it is.
func ReadFile(
	ctx context.Context, session *registry.Session, e *catalog.Entry, path string,
) (*registry.FileContent, error) {
	file, err := session.File(ctx, e, path)
	if err != nil {
		return nil, err
	}
	return file, session.Meter.Grow(file.Size / 2) // the other half was counted as it was read
}

// WriteDownload answers with users' bytes, in such a way that no browser runs or renders them.
func WriteDownload(w http.ResponseWriter, r *http.Request, name, contentType string, data []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition",
		mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	header.Set("Etag", `"`+skill.Digest(data)+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

// Fetch returns the skill that ref names, at the revision that the request's query asks for, if it does.
func Fetch(r *http.Request, session *registry.Session, ref string) (*catalog.Entry, error) {
	text := r.URL.Query().Get("revision")
	if text == "" {
		return session.Fetch(r.Context(), ref, nil)
	}
	number, err := strconv.Atoi(text)
	if err != nil {
		return nil, skill.Errorf(skill.Invalid, "the revision %s is not a number", skill.Quote(text))
	}
	return session.Fetch(r.Context(), ref, &number)
}
