package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const secretPrefix = "whsec_"

// NewSecret returns a signing secret in the form that Standard Webhooks' libraries take.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// ValidateURL reports why a webhook cannot have an address. It does not repeat it.
func ValidateURL(text string) error {
	address, err := url.Parse(text)
	if err != nil || len(text) > 2<<10 || !skill.IsText(text) || address.Hostname() == "" ||
		address.Scheme != "https" && address.Scheme != "http" {
		return skill.Errorf(skill.Invalid, "a webhook's address is an http:// or https:// URL of at most 2 KiB")
	}
	if err := checkHost(address.Hostname()); err != nil {
		return skill.Errorf(skill.Invalid, "%s", err)
	}
	return nil
}

// checkHost refuses the addresses at which clouds serve a machine's credentials.
func checkHost(host string) error {
	if ip, err := netip.ParseAddr(host); err == nil && ip.Unmap().IsLinkLocalUnicast() {
		return errors.New("a webhook cannot have a link-local address")
	}
	return nil
}

// newClient follows no redirect, and checks the address that a name leads to.
func newClient() *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		host, _, _ := net.SplitHostPort(address)
		return checkHost(host)
	}}
	return &http.Client{
		Timeout: requestTimeout,
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, IdleConnTimeout: time.Minute,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// post sends a message, signed as Standard Webhooks says. Its error does not hold the address's path.
func post(ctx context.Context, client *http.Client, hook *skill.Webhook, m message) error {
	body, _ := json.Marshal(m) // of plain values
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return errors.Unwrap(err)
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(hook.Secret, secretPrefix)) // NewSecret made it
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(m.ID + "." + now + "."))
	mac.Write(body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", m.ID)
	request.Header.Set("Webhook-Timestamp", now)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // a url.Error
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusal{status: response.StatusCode, retryAfter: retryAfter(response.Header, time.Now())}
	}
	return nil
}

// A refusal is an answer that is no success.
type refusal struct {
	status int
	// retryAfter is how long the receiver has asked to be left alone; 0 if it has not.
	retryAfter time.Duration
}

func (r refusal) Error() string { return fmt.Sprintf("it answered with status %d", r.status) }

// retryAfter reads a Retry-After header, which holds seconds or a date. It is at most giveUpAfter.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		return time.Duration(min(seconds, uint64(giveUpAfter.Seconds()))) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(0, date.Sub(now)), giveUpAfter)
	}
	return 0
}
