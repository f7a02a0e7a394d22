package signon

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestTheGroupOfEveryoneNeedsADomainWhereAnyoneCanSignUp(t *testing.T) {
	const microsoft = "https://login.microsoftonline.com/"
	for issuer, open := range map[string]bool{
		"https://accounts.google.com":                           true,
		"https://Accounts.Google.com.:443":                      true,
		"https://gitlab.com/":                                   true,
		"https://corp.eu.auth0.com/":                            true,
		microsoft + "common/v2.0":                               true,
		microsoft + "Organizations/v2.0":                        true,
		microsoft + "consumers/v2.0":                            true,
		microsoft + "9188040d-6c67-4c5b-b112-36a304b66dad/v2.0": true,
		microsoft + "3f1d2c4b-0000-4000-8000-5a6b7c8d9e0f/v2.0": false,
		"https://corp.okta.com":                                 false,
		"https://mygitlab.com":                                  false,
		"https://id.corp.example/realms/common":                 false,
	} {
		options := Options{Issuer: issuer, ClientID: "id", Grants: []Grant{{Group: "*", Role: skill.Reader}}}
		if _, err := New(options); open != (err != nil) || open && !strings.Contains(err.Error(), "--oidc-domain") {
			t.Errorf("%s gave %v", issuer, err)
		}
		options.Domains = []string{"corp.example"}
		if _, err := New(options); err != nil {
			t.Errorf("%s with a domain gave %v", issuer, err)
		}
	}
}

func TestOnlyAWholeDomainIsALimit(t *testing.T) {
	for _, domain := range []string{"", "*", "*.corp.example", "@corp.example", "https://corp.example"} {
		if _, err := New(Options{
			Issuer: "https://accounts.google.com", ClientID: "id", Domains: []string{domain},
		}); err == nil {
			t.Errorf("%q was taken", domain)
		}
	}
}

func TestADotInAClaimsNameIsPartOfItOrLeadsIntoAnObject(t *testing.T) {
	said := claims{
		"https://corp.example/groups": "namespaced",
		"https://corp.example/app":    map[string]any{"roles": "both"},
		"resource_access":             map[string]any{"skills.corp": map[string]any{"roles": "nested"}},
	}
	for name, want := range map[string]any{
		"https://corp.example/groups":       "namespaced",
		"https://corp.example/app.roles":    "both",
		"resource_access.skills.corp.roles": "nested",
		"resource_access.roles":             nil,
		"https://corp.example/app/roles":    nil,
	} {
		if got := said.find(name); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}
