package importer

import (
	"context"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A destination is what the server said about importing into a collection.
type destination struct {
	// proposes says that changes there become proposals of user's.
	proposes bool
	user     string
}

// Check reports a missing server, collection or right, so that it is known before anything is read.
func (im *Importer) Check(ctx context.Context) error {
	if err := skill.Exclusions(im.Exclude).Validate(); err != nil {
		return err
	}
	_, err := im.destination(ctx, im.Collection)
	return err
}

// destination asks the server once for each collection. The empty name is the commons, or the private layer.
func (im *Importer) destination(ctx context.Context, collection string) (destination, error) {
	if known, ok := im.destinations[collection]; ok {
		return known, nil
	}
	response, err := client.ImportRoute(ctx, im.Client, im.layer(), &collection, im.Propose)
	if err != nil {
		return destination{}, im.withAdvice(err, collection)
	}
	found := destination{proposes: response.ImportRoute == "PROPOSE"}
	if response.Viewer.User != nil {
		found.user = *response.Viewer.User
	}
	if im.destinations == nil {
		im.destinations = map[string]destination{}
	}
	im.destinations[collection] = found
	return found, nil
}

func (o *Options) layer() string {
	if o.Private {
		return string(skill.Private)
	}
	return string(skill.Commons)
}

// withAdvice adds the way forward to the server's refusal of a whole import.
func (o *Options) withAdvice(err error, collection string) error {
	switch {
	case client.HasCode(err, skill.Forbidden) && !o.Private:
		return fmt.Errorf("%w\nWith --private, they become your private skills", err)
	case client.HasCode(err, skill.NotFound):
		return fmt.Errorf("%w\n`skillgraph collection create %s` makes it", err, skill.Slug(collection))
	}
	return err
}
