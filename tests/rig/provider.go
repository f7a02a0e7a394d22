package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

// Provider is a mock OpenID Connect provider. It is an http.RoundTripper that answers every request itself,
// so it can have a real provider's URL and still reach no network.
type Provider struct {
	Issuer string
	// Advertised are the scopes in its discovery document, and Allowed those that it takes beside the standard ones.
	Advertised, Allowed []string
	// Endpoints is the URL under which it has its endpoints; empty for the issuer's.
	Endpoints string

	signIns sync.Map
}

// Account is what a provider says of a person, in the ID token and at userinfo. Without UserInfo, that endpoint fails.
type Account struct {
	Subject         string
	Token, UserInfo Vars
}

type signIn struct {
	Account
	clientID, nonce string
}

var providerKey = sync.OnceValue(func() *ecdsa.PrivateKey {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // it cannot fail
	return key
})

func (p *Provider) endpoint(name string) string {
	if p.Endpoints != "" {
		return p.Endpoints + "/" + name
	}
	return strings.TrimSuffix(p.Issuer, "/") + "/" + name
}

// RoundTrip answers the registry's requests.
func (p *Provider) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	var answer Vars
	switch r.URL.String() {
	case strings.TrimSuffix(p.Issuer, "/") + "/.well-known/openid-configuration":
		answer = Vars{
			"issuer": p.Issuer, "scopes_supported": p.Advertised,
			"id_token_signing_alg_values_supported": []string{oidc.ES256},
			"authorization_endpoint":                p.endpoint("authorize"), "token_endpoint": p.endpoint("token"),
			"userinfo_endpoint": p.endpoint("userinfo"), "jwks_uri": p.endpoint("keys"),
		}
	case p.endpoint("keys"):
		key := oidctest.PublicKey{PublicKey: providerKey().Public(), KeyID: "key", Algorithm: oidc.ES256}
		keys := oidctest.Server{PublicKeys: []oidctest.PublicKey{key}}
		keys.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/keys", nil))
		return w.Result(), nil
	case p.endpoint("token"):
		code := r.FormValue("code")
		answer = Vars{"token_type": "Bearer", "access_token": code, "id_token": p.idToken(p.signInOf(code))}
	case p.endpoint("userinfo"):
		if s := p.signInOf(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); s.UserInfo != nil {
			answer = Vars{"sub": s.Subject}
			maps.Copy(answer, s.UserInfo)
		}
	}
	if answer == nil {
		w.WriteHeader(http.StatusNotFound)
	}
	err := json.NewEncoder(w).Encode(answer)
	return w.Result(), err
}

func (p *Provider) signInOf(code string) signIn {
	stored, _ := p.signIns.Load(code)
	s, _ := stored.(signIn)
	return s
}

func (p *Provider) idToken(s signIn) string {
	claims := Vars{
		"iss": p.Issuer, "sub": s.Subject, "aud": s.clientID, "nonce": s.nonce, "exp": time.Now().Add(time.Hour).Unix(),
	}
	maps.Copy(claims, s.Token)
	data, _ := json.Marshal(claims) // of plain values
	return oidctest.SignIDToken(providerKey(), "key", oidc.ES256, string(data))
}

// authorize returns the query with which the provider's page sends a browser back.
func (p *Provider) authorize(request url.Values, account Account) url.Values {
	answer := url.Values{"state": {request.Get("state")}}
	for scope := range strings.FieldsSeq(request.Get("scope")) {
		if !slices.Contains(append([]string{"openid", "profile", "email"}, p.Allowed...), scope) {
			answer.Set("error", "invalid_scope")
			return answer
		}
	}
	answer.Set("code", rand.Text())
	p.signIns.Store(answer.Get("code"), signIn{account, request.Get("client_id"), request.Get("nonce")})
	return answer
}

// SignIn does as a browser would. It returns the server's last reply, and a caller with the token in it, if any.
func (p *Provider) SignIn(server Caller, account Account) (Reply, Caller) {
	reply := server.Get("/auth/login")
	for range 3 {
		query, ok := strings.CutPrefix(reply.Header.Get("Location"), p.endpoint("authorize")+"?")
		if !ok {
			break
		}
		request, _ := url.ParseQuery(query)
		attempt := cookie(reply, "skillgraph_attempt_")
		reply = server.Get("/auth/callback?"+p.authorize(request, account).Encode(), "Cookie", attempt.String())
	}
	server.Token = cookie(reply, "skillgraph_token").Value
	return reply, server
}

// cookie returns the one with a prefix that a reply sets.
func cookie(reply Reply, prefix string) *http.Cookie {
	for _, c := range (&http.Response{Header: reply.Header}).Cookies() {
		if strings.HasPrefix(c.Name, prefix) && c.Value != "" {
			return &http.Cookie{Name: c.Name, Value: c.Value}
		}
	}
	return &http.Cookie{}
}
