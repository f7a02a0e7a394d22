package gate

import (
	"bytes"
	"mime"
	"net/http"
	"path"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Binary is the content type of bytes that a browser must not interpret.
const Binary = "application/octet-stream"

// WriteDownload answers with users' bytes, in such a way that no browser runs or renders them.
func WriteDownload(w http.ResponseWriter, r *http.Request, name, contentType string, data []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	header.Set("Etag", `"`+skill.Digest(data)+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
