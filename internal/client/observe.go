package client

import (
	"context"
	"errors"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// An Observer hears what the server says of the caller's access, whichever request that answers.
// It is called before the request returns, and may make requests of its own.
type Observer struct {
	// Refused gets each answer that says that the caller may not have something, or that it does not exist.
	Refused func(context.Context, *Error)
	// Listed gets the names of all the collections that the caller sees, whenever an answer has them.
	Listed func(collections []string)
	// NoExecutables gets the names of the collections of which an answer says that they allow no executables.
	NoExecutables func(collections []string)
}

// Observe sets the observer of the connection. It must come before the first request.
func (c *connection) Observe(o Observer) { c.observer = o }

// OnIdentity has a function told of the registry's identity whenever that is new to the connection.
// It must come before the first request.
func (c *connection) OnIdentity(identified func(registry string)) { c.identified = identified }

func (c *connection) observeIdentity(id string) {
	isPlain := len(id) <= 64 && strings.Trim(id, "0123456789abcdef") == "" // it names files
	if id != "" && isPlain && c.registry.Swap(id) != id && c.identified != nil {
		c.identified(id)
	}
}

func (c *connection) observeFailure(ctx context.Context, err error) {
	failure, ok := errors.AsType[*Error](err)
	if !ok || c.observer.Refused == nil {
		return
	}
	switch skill.Code(failure.Code) {
	case skill.Unauthenticated, skill.Forbidden, skill.NotFound, skill.Recalled:
		c.observer.Refused(ctx, failure)
	}
}

func (c *connection) observeAnswer(data any) {
	var names, withoutExecutables []string
	noteSetting := func(name string, allowsExecutables bool) {
		if !allowsExecutables {
			withoutExecutables = append(withoutExecutables, name)
		}
	}
	switch answer := data.(type) {
	case *ListCollectionsResponse:
		for _, collection := range answer.Collections {
			names = append(names, collection.Name)
			noteSetting(collection.Name, collection.AllowExecutables)
		}
	case *CountCollectionsResponse:
		for _, collection := range answer.Collections {
			names = append(names, collection.Name)
		}
	case *ListVisibilityResponse:
		for _, collection := range answer.Collections {
			names = append(names, collection.Name)
			noteSetting(collection.Name, collection.AllowExecutables)
		}
	case *UpdateCollectionResponse:
		noteSetting(answer.UpdateCollection.Name, answer.UpdateCollection.AllowExecutables)
	case *DescribePluginResponse:
		if answer.Collection != nil {
			noteSetting(answer.Collection.Name, answer.Collection.AllowExecutables)
		}
	}
	if withoutExecutables != nil && c.observer.NoExecutables != nil {
		c.observer.NoExecutables(withoutExecutables)
	}
	if names != nil && c.observer.Listed != nil { // every such list has the commons
		c.observer.Listed(names)
	}
}
