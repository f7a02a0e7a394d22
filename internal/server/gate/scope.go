package gate

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Scope reads the scope in a URL's query: commons, and the comma-separated lists collections, skills, exclude and pins
// (ID@REVISION). A parameter that looks like one of those mistyped is refused,
// since to ignore it would widen the scope.
func Scope(query url.Values) (*skill.Scope, error) {
	scope := &skill.Scope{}
	for name, values := range query {
		list := skill.Distinct(strings.Split(strings.Join(values, ","), ","))
		var err error
		switch name {
		case "collections", "collection":
			scope.Collections = append(scope.Collections, list...)
		case "skills":
			scope.Skills = list
		case "exclude":
			scope.Exclude = list
		case "pins":
			scope.Pins, err = pinsOf(list)
		case "commons":
			scope.Commons, err = commonsOf(values[0])
		default:
			err = checkNotMistyped(name)
		}
		if err != nil {
			return nil, err
		}
	}
	return scope, nil
}

func commonsOf(text string) (*bool, error) {
	commons, err := strconv.ParseBool(text)
	if err != nil {
		return nil, skill.Errorf(skill.Invalid, "commons is %s; write true or false", skill.Quote(text))
	}
	return &commons, nil
}

func checkNotMistyped(name string) error {
	for _, prefix := range []string{"col", "ski", "exc", "pin", "com", "scope"} {
		if strings.HasPrefix(strings.ToLower(name), prefix) {
			return skill.Errorf(skill.Invalid,
				"the URL has %s; a scope has collections, skills, exclude, pins and commons", skill.Quote(name))
		}
	}
	return nil
}

func pinsOf(list []string) (pins []skill.Pin, _ error) {
	for _, text := range list {
		id, number, _ := strings.Cut(text, "@")
		revision, err := strconv.Atoi(number)
		if err != nil {
			return nil, skill.Errorf(skill.Invalid, "the pin %s is not ID@REVISION", skill.Quote(text))
		}
		pins = append(pins, skill.Pin{Skill: id, Revision: revision})
	}
	return pins, nil
}

// UseScope puts the scope of a request's URL in use.
func UseScope(r *http.Request, session *registry.Session) error {
	scope, err := Scope(r.URL.Query())
	if err != nil {
		return err
	}
	return session.Use(r.Context(), scope)
}
