package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client/registries"
)

type logoutOptions struct {
	here bool
}

func newLogoutCommand(a *app) *cobra.Command {
	opts := &logoutOptions{}
	command := &cobra.Command{
		Use: "logout [URL]", Short: "Forget a registry's token, and empty the cache", Args: cobra.MaximumNArgs(1),
		Long: "Forget the token of a registry, or of the one that this folder uses. Your other logins stay.",
		RunE: a.local(opts.run),
	}
	command.Flags().BoolVar(&opts.here, "here", false, "also let this folder use your default registry again")
	return command
}

func (opts *logoutOptions) run(_ context.Context, a *app, args []string) error {
	var left []string
	var refusal error
	err := registries.UpdateLogins(loginPath(), func(l *registries.Logins) {
		var login registries.Login
		if login, refusal = l.Choose("", cmp.Or(strings.Join(args, ""), a.url), ""); refusal != nil {
			return
		}
		if len(args) > 0 && !slices.Contains(l.All(), login) {
			refusal = fmt.Errorf("you are not logged in to %s; `skillgraph doctor` lists your logins", login.URL)
			return
		}
		if opts.here && l.Bound("") == "" {
			refusal = errors.New("this folder has no login of its own")
			return
		} else if opts.here {
			delete(l.Folders, l.Bound(""))
		}
		l.Forget(login.URL)
		for _, other := range l.All() {
			left = append(left, other.URL)
		}
	})
	if err := errors.Join(err, refusal); err != nil {
		return err
	}
	if err := errors.Join(a.disk.Clear(), os.RemoveAll(statePath("hook"))); err != nil {
		return err
	}
	return a.print(struct{}{}, func() {
		a.printf("Logged out, and emptied the cache. The token works until it is revoked.")
		if left != nil {
			a.printf("You are still logged in to %s.", strings.Join(left, ", "))
		}
	})
}
