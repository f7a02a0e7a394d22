package tests

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/signon"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const (
	entraTenant = "3f1d2c4b-0000-4000-8000-5a6b7c8d9e0f"
	entraIssuer = "https://login.microsoftonline.com/" + entraTenant + "/v2.0"
	entraGroup  = "aa11bb22-0000-4000-8000-000000000001"
)

// A visitor signs in. They are admitted as the user and the role in want, or are refused with its words.
type visitor struct {
	subject         string
	token, userInfo rig.Vars
	want            string
	refused         bool
}

// email is the claims of an address, with more as names and values in turn.
func email(address string, verified any, more ...any) rig.Vars {
	claims := rig.Vars{"email": address, "email_verified": verified}
	for i := 0; i < len(more); i += 2 {
		claims[fmt.Sprint(more[i])] = more[i+1]
	}
	return claims
}

func entraClaims(name string, more rig.Vars) rig.Vars {
	claims := rig.Vars{"tid": entraTenant, "preferred_username": name}
	maps.Copy(claims, more)
	return claims
}

// providerRecipes has the flags of docs/sign-in.md, with a mock of each provider.
func providerRecipes() map[string]providerRecipe {
	groups, platform, none := []string{"groups"}, []string{"platform"}, rig.Vars{}
	const auth0Claim = "https://corp.example/groups"
	thin := rig.Vars{"preferred_username": "ann@corp.example", "email": "ann@corp.example"}
	return map[string]providerRecipe{
		"Okta": {
			provider: &rig.Provider{Issuer: "https://corp.okta.com", Advertised: groups, Allowed: groups},
			grants:   "platform=admin",
			visitors: []visitor{
				{"00u1", thin, email("ann@corp.example", true, "groups", platform), "ann@corp.example ADMIN", false},
				{"00u2", none, rig.Vars{"groups": []string{"Everyone"}}, `the claim "groups" has "Everyone"`, true},
				{"00u3", none, nil, "did not say which groups", true},
				// Userinfo vouches for its own address, and not for the token's.
				{"00u4", rig.Vars{"email": "cfo@corp.example"}, email("eve@mail.example", true, "groups", platform),
					"eve@mail.example ADMIN", false},
				{"00u5", thin, rig.Vars{"email_verified": true, "groups": platform}, "00u5 ADMIN", false},
			},
		},
		"Okta's custom server": {
			provider: &rig.Provider{Issuer: "https://corp.okta.com/oauth2/default"},
			grants:   "platform=admin",
			visitors: []visitor{
				{
					"00u1", rig.Vars{"groups": platform}, email("ann@corp.example", true), "ann@corp.example ADMIN",
					false,
				},
				{"00u2", none, none, `the provider sent no claim "groups"`, true},
				// Without userinfo, someone who is known gets in, and a newcomer has no name yet.
				{"00u1", rig.Vars{"groups": platform}, nil, "ann@corp.example ADMIN", false},
				{"00u3", rig.Vars{"groups": platform}, nil, "did not give your name", true},
			},
		},
		"Entra with groups": {
			provider: &rig.Provider{Issuer: entraIssuer},
			grants:   entraGroup + "=editor",
			visitors: []visitor{
				{"s1", entraClaims("sean.o'brien@corp.example", rig.Vars{"groups": []string{entraGroup}}), none,
					"sean.o'brien@corp.example EDITOR", false},
				{"s2", entraClaims("bob@corp.example", rig.Vars{"roles": []string{"admin"}}), none,
					`one of these instead: "roles"`, true},
				{"s3", entraClaims("cy@corp.example", rig.Vars{"hasgroups": true}), none, "too many groups", true},
			},
		},
		"Entra with roles and a domain": {
			provider: &rig.Provider{Issuer: entraIssuer},
			grants:   "skills.admin=admin", claim: "roles", domain: "corp.example",
			visitors: []visitor{
				{"s1", entraClaims("ann@corp.example", rig.Vars{"roles": []string{"skills.admin"}, "hasgroups": true}),
					none,
					"ann@corp.example ADMIN", false},
				{"s2", entraClaims("cfo@corp.example", rig.Vars{
					"roles": []string{"skills.admin"}, "email": "cfo@corp.example", "idp": "live.com",
				}), none, "not from a domain", true},
			},
		},
		"Google": {
			provider: &rig.Provider{Issuer: "https://accounts.google.com"},
			domain:   "corp.example",
			visitors: []visitor{
				{"1", email("ann@corp.example", true, "hd", "corp.example"), none, "ann@corp.example READER", false},
				{"2", email("left@corp.example", true), email("left@corp.example", true), `no claim "hd"`, true},
				{"3", email("eve@other.example", true, "hd", "other.example"), none, `"hd" has "other.example"`, true},
			},
		},
		"Keycloak with groups": {
			provider: &rig.Provider{Issuer: "https://id.corp.example/realms/corp", Advertised: groups},
			grants:   "platform=admin;/staff=reader",
			visitors: []visitor{
				{
					"k1", rig.Vars{"preferred_username": "ann", "groups": []string{"/platform"}}, none, "ann ADMIN",
					false,
				},
				{"k2", rig.Vars{"groups": []string{"/guests/platform"}}, none, `has "/guests/platform"`, true},
				{"k3", rig.Vars{"realm_access": rig.Vars{"roles": platform}}, none, `"realm_access.roles"`, true},
				{"k4", email("cfo@corp.example", false, "preferred_username", "cfo@corp.example", "groups", "/staff"),
					none, "k4 READER", false},
				{"k5", email("eve@mail.example", true, "preferred_username", "cfo@corp.example", "groups", "/staff"),
					none, "eve@mail.example READER", false},
				{
					"cfo@corp.example", email("cfo@corp.example", "false", "groups", "/staff"), none, "email_verified",
					true,
				},
			},
		},
		"Keycloak with roles": {
			provider: &rig.Provider{Issuer: "https://id.corp.example/realms/corp"},
			grants:   "platform=admin", claim: "realm_access.roles",
			visitors: []visitor{
				{"k1", rig.Vars{"preferred_username": "ann", "realm_access": rig.Vars{"roles": platform}}, none,
					"ann ADMIN", false},
				{"k2", rig.Vars{"realm_access": rig.Vars{"roles": []string{}}}, none, "is empty", true},
			},
		},
		"Auth0": {
			provider: &rig.Provider{Issuer: "https://corp.eu.auth0.com/"},
			grants:   "platform=admin;*=reader", claim: auth0Claim, domain: "corp.example",
			visitors: []visitor{
				{
					"auth0|1", email("ann@Corp.example", "true", auth0Claim, platform), none, "ann@Corp.example ADMIN",
					false,
				},
				{"auth0|2", email("bob@corp.example", true), none, "bob@corp.example READER", false},
				{"auth0|3", email("cfo@corp.example", false), none, `"email_verified" is not true`, true},
				{"auth0|4", email("eve@evilcorp.example", true, auth0Claim, platform), none, "not from a domain", true},
				{"auth0|5", email(`"cfo@corp.example"@mail.example`, true), none, "not from a domain", true},
			},
		},
		"GitLab": {
			provider: &rig.Provider{Issuer: "https://gitlab.com"},
			grants:   "corp/platform=admin",
			visitors: []visitor{
				{"1", rig.Vars{"preferred_username": "ann", "groups_direct": []string{"corp"}},
					rig.Vars{"groups": []string{"corp", "corp/platform"}}, "ann ADMIN", false},
				{"2", rig.Vars{"preferred_username": "eve"}, rig.Vars{"groups": []string{"eve/corp/platform"}},
					"none of your groups", true},
			},
		},
	}
}

type providerRecipe struct {
	provider              *rig.Provider
	grants, claim, domain string
	visitors              []visitor
}

func (r providerRecipe) options(t *testing.T) signon.Options {
	options := signon.Options{
		Issuer: strings.TrimSuffix(r.provider.Issuer, "/"), ClientID: "skillgraph", ClientSecret: "secret",
		GroupsClaim: r.claim, Domains: strings.Fields(r.domain), Transport: r.provider,
	}
	for _, text := range strings.FieldsFunc(r.grants, func(r rune) bool { return r == ';' }) {
		grant, err := signon.ParseGrant(text)
		if err != nil {
			t.Fatal(err)
		}
		options.Grants = append(options.Grants, grant)
	}
	return options
}

func TestEachProviderAdmitsTheEmployeeAndRefusesTheStranger(t *testing.T) {
	t.Parallel()
	for name, recipe := range providerRecipes() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log rig.Log
			s := rig.Start(t, server.Config{NoSeeds: true, SignOn: recipe.options(t), Log: log.Logger()})
			for _, v := range recipe.visitors {
				reply, user := recipe.provider.SignIn(s.Caller, rig.Account{
					Subject: v.subject, Token: v.token, UserInfo: v.userInfo,
				})
				page, logged := html.UnescapeString(reply.Body), log.Take()
				if v.refused {
					if reply.Status != http.StatusForbidden || user.Token != "" || !strings.Contains(page, v.want) ||
						logged == "" {
						t.Errorf("%s should be refused with %s, and got %d\n%s\nLog: %s", v.subject, v.want,
							reply.Status, page, logged)
					}
					continue
				}
				viewer := user.Ask(`{ viewer { user role } }`, nil)
				if got := viewer.At("data.viewer.user") + " " + viewer.At("data.viewer.role"); got != v.want {
					t.Errorf("%s is %q, want %q\nLog: %s", v.subject, got, v.want, logged)
				}
			}
		})
	}
}

func TestARefusalShowsAndLogsOnlySomeOfTheGroups(t *testing.T) {
	t.Parallel()
	var log rig.Log
	recipe := providerRecipes()["GitLab"]
	s := rig.Start(t, server.Config{NoSeeds: true, SignOn: recipe.options(t), Log: log.Logger()})
	groups := []string{"<script>", strings.Repeat("long", 10_000)}
	for i := range 1000 {
		groups = append(groups, fmt.Sprint("group-", i))
	}
	reply, _ := recipe.provider.SignIn(s.Caller, rig.Account{Subject: "77", UserInfo: rig.Vars{"groups": groups}})
	logged := log.Take()
	assertContains(t, reply.Body, "&lt;script&gt;", "group-7", "and 992 more")
	assertLacks(t, reply.Body, "group-8")
	assertContains(t, logged, "77", "groups", "group-7", "and 992 more")
	if len(logged) > 2000 {
		t.Errorf("%d bytes were logged", len(logged))
	}
}

func TestTooManyGroupsAtEntraChangesNothing(t *testing.T) {
	t.Parallel()
	recipe := providerRecipe{
		provider: &rig.Provider{Issuer: entraIssuer}, grants: entraGroup + "=maintainer:pottery;*=reader",
	}
	s := rig.Start(t, server.Config{NoSeeds: true, SignOn: recipe.options(t)})
	s.User("root",
		skill.Admin).Must(`mutation { createCollection(name: "pottery", input: {visibility: MEMBERS}) { name } }`, nil)
	account := rig.Account{
		Subject: "s1", Token: entraClaims("ann@corp.example", rig.Vars{"groups": []string{entraGroup}}),
	}
	_, ann := recipe.provider.SignIn(s.Caller, account)

	account.Token = entraClaims("ann@corp.example", rig.Vars{
		"_claim_names":   rig.Vars{"groups": "src1"},
		"_claim_sources": rig.Vars{"src1": rig.Vars{"endpoint": "https://graph.example/groups"}},
	})
	account.UserInfo = rig.Vars{}
	reply, _ := recipe.provider.SignIn(s.Caller, account)
	assertContains(t, reply.Body, "too many groups", "assigned to the application")
	expect(t, ann.Must(`{ viewer { role } collection(name: "pottery") { name } }`, nil),
		"data.viewer.role", "EDITOR", "data.collection.name", "pottery")
}

func TestAProvidersNewEndpointsAreUsedAtOnceButNeverOverPlainHTTP(t *testing.T) {
	t.Parallel()
	recipe := providerRecipe{provider: &rig.Provider{Issuer: "https://id.corp.example"}, grants: "*=reader"}
	s := rig.Start(t, server.Config{NoSeeds: true, SignOn: recipe.options(t)})
	account := rig.Account{Subject: "1", Token: rig.Vars{"preferred_username": "ann"}}
	for _, endpoints := range []string{
		"https://old.corp.example", "https://new.corp.example", "http://new.corp.example",
	} {
		recipe.provider.Endpoints = endpoints
		reply, ann := recipe.provider.SignIn(s.Caller, account)
		if admitted := ann.Token != ""; admitted != strings.HasPrefix(endpoints, "https:") {
			t.Errorf("with %s, the sign-in ended in %+v", endpoints, reply)
		}
	}
}
