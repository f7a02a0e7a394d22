package client

import "testing"

func TestAnAddressWithoutASchemeIsPlainOnlyOnThisMachine(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:7411":                 "http://localhost:7411",
		"127.0.0.1:7411/graphql":         "http://127.0.0.1:7411",
		"[::1]:7411":                     "http://[::1]:7411",
		"Skills.Example.com/":            "https://skills.example.com",
		"localhost.example.com:7411":     "https://localhost.example.com:7411",
		"10.0.0.5:7411":                  "https://10.0.0.5:7411",
		"http://skills.example.com:7411": "http://skills.example.com:7411",
	} {
		if got, err := BaseURL(typed); got != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", typed, got, err, want)
		}
	}
}
