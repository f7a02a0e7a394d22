package cli

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/cli/browser"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newOpenCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "open [SKILL]", Short: "Open the console in your browser, signed in",
		Long:              "Open the console, or a skill's page. The link is printed too, and it signs in one browser.",
		ValidArgsFunction: a.completeSkills,
	}
	return a.authoring(command, runOpen)
}

func runOpen(ctx context.Context, a *app, c *client.Client, args []string) error {
	page, err := pageOf(ctx, c, strings.Join(args, " "))
	if err != nil {
		return err
	}
	if page, err = c.SignedInPath(ctx, page); err != nil {
		return err
	}
	link := c.Endpoint(page)
	if c.URL() == registries.Local {
		link, err = a.machine().Own.Ask(ctx, own.ConsolePath+"?"+url.Values{"next": {page}}.Encode())
		if err != nil {
			return err
		}
	}
	if err := a.print(map[string]string{"url": link}, func() { a.printf("%s", link) }); err != nil {
		return err
	}
	if !openBrowser(ctx, a, link) {
		a.notef("No browser could be started, so open that link yourself.")
	}
	return nil
}

// pageOf returns the path of a skill's page, or without a name, of the console's first.
func pageOf(ctx context.Context, c *client.Client, ref string) (string, error) {
	if ref == "" {
		_, err := client.Status(ctx, c)
		return "/", err
	}
	if skill.IsProposalID(ref) || skill.IsBatchID(ref) {
		_, err := client.Status(ctx, c)
		return "/proposals/" + ref, err
	}
	history, err := readHistory(ctx, c, ref, 1)
	if err != nil {
		return "", err
	}
	return "/skills/" + history.Id, nil
}

// openBrowser runs $BROWSER, or else the system's own.
func openBrowser(ctx context.Context, a *app, link string) bool {
	if words, _ := shellquote.Split(os.Getenv("BROWSER")); len(words) > 0 {
		command := exec.CommandContext(ctx, words[0], append(words[1:], link)...) //nolint:gosec // the person's choice
		command.Stdin, command.Stdout, command.Stderr = a.in, a.err, a.err
		return command.Run() == nil
	}
	browser.Stdout, browser.Stderr = nil, nil // a browser that held a pipe would keep this command waiting
	return browser.OpenURL(link) == nil
}
