package skill

import (
	"net/url"
	"time"
)

// Webhook is an address that is told of proposals and reports.
type Webhook struct {
	ID, URL, Secret string
	// Only is the key of the one collection that it hears of. If empty, it hears of those that are for everyone.
	Only      string
	CreatedAt time.Time
	// Position is the last entry of the change log that it is done with.
	Position int64
	// NotBefore holds every replica back, while one is sending or a retry waits.
	NotBefore time.Time
	// Failures counts the tries in a row that failed, and LastError says why the last did.
	Failures  int
	LastError string
	CreatedBy string
	// Stopped says that nothing is sent to it any more. LastError then says why.
	Stopped bool
}

// Origin is the address's scheme and host. The rest is never shown, since it is often a secret.
func (w *Webhook) Origin() string {
	address, err := url.Parse(w.URL)
	if err != nil {
		return ""
	}
	return address.Scheme + "://" + address.Host
}

// Collection is the name of the one collection that it hears of; empty if there is none.
func (w *Webhook) Collection() string { return Narrowing{Only: w.Only}.OnlyCollection() }

// Hears reports whether the webhook is told of a collection's proposals and reports.
func (w *Webhook) Hears(c *Collection) bool {
	return w.Only == c.ID.Key() || w.Only == "" && c.Visibility == Everyone
}
