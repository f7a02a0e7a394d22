package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/install"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type check struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Message string `json:"message"`
}

func newDoctorCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		SuggestFor: []string{"status", "check"},
		Use:        "doctor", Short: "Check the server, the token, the project and each install", Args: cobra.NoArgs,
	}
	return a.remote(command, runDoctor)
}

func runDoctor(ctx context.Context, a *app, c *client.Client, _ []string) error {
	found, _ := a.projectOf("") // checkScope reports a mistake in it
	checks, signedIn := checkServer(ctx, found.Connect(c, nil).Project(), c)
	checks = append(checks, checkLogin(a, c)...)
	if signedIn {
		checks = append(checks, checkScope(ctx, a, c)...)
		checks = append(checks, checkExamples(ctx, a, c)...)
	}
	checks = append(checks, checkInstalls(c)...)
	err := a.print(checks, func() {
		for _, c := range checks {
			verdict := "PROBLEM"
			if c.OK {
				verdict = "ok"
			}
			a.printf("%-8s %s: %s", verdict, c.Name, c.Message)
		}
	})
	if err == nil && slices.ContainsFunc(checks, func(c check) bool { return !c.OK }) {
		return errReported
	}
	return err
}

// checkServer also reports whether the server answers, and takes the token.
func checkServer(ctx context.Context, project client.Project, c *client.Client) (_ []check, signedIn bool) {
	patience := client.Patience(5 * time.Second)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r, err := client.Status(ctx, c)
	switch {
	case client.HasCode(err, skill.Unauthenticated):
		return []check{{"server", true, c.URL()}, {"token", false, err.Error()}}, false
	case ctx.Err() != nil:
		return []check{
			{
				"server", false,
				fmt.Sprintf("%s did not answer in %s; check the network and the server's log", c.URL(), patience),
			},
		}, false
	case err != nil:
		return []check{{"server", false, err.Error()}}, false
	}
	checks := []check{
		{"server", true, fmt.Sprintf("%s, release %s", c.URL(), r.Status.Release)},
		{"token", true, "you are " + describeViewer(r.Viewer)},
	}
	if !r.Status.DatabaseUp {
		checks = append(checks, check{
			"database", false, "the server cannot reach it, so reads work and writes fail; its log has the cause",
		})
	}
	checks = append(checks, checkWebsockets(ctx, c))
	checks = append(checks, check{"usage", true, describeCounting(&r.Status, project)}, check{
		"prompts", true, describePrompts(&r.Status, project),
	})
	if r.Status.AuditHours > 0 {
		checks = append(checks, check{"audit", true, describeAudit(&r.Status)})
	}
	if e := r.Status.Embeddings; e != nil {
		checks = append(checks, checkEmbeddings(awaitModel(ctx, c, e)))
	}
	return checks, true
}

// checkLogin says where the person's own registry is, and which logins there are to choose from.
func checkLogin(a *app, c *client.Client) (checks []check) {
	if home := a.machine().Own; c.URL() == registries.Local {
		message := fmt.Sprintf("its database is %s, its socket %s, and its log %s", home.Database, home.Socket(),
			home.Log)
		if running, _ := home.Running(); running && home.LastServer().Background {
			message += fmt.Sprintf("; it runs as process %d, and `skillgraph serve --stop` ends it", home.LastServer().PID)
		}
		checks = append(checks, check{registries.OwnName, true, message})
	}
	logins, _ := registries.ReadLogins(loginPath()) // connecting has read it
	if folder := logins.Bound(""); folder != "" {
		checks = append(checks, check{"login", true, folder + " is bound to " + logins.Folders[folder]})
	}
	var others []string
	for _, other := range logins.All() {
		if other.URL != a.login.URL {
			others = append(others, other.URL)
		}
	}
	if others != nil {
		checks = append(checks, check{"other logins", true, strings.Join(others, ", ")})
	}
	return checks
}

func checkWebsockets(ctx context.Context, c *client.Client) check {
	if err := c.CheckWatch(ctx); err != nil {
		const advice = "`watch`, `sync --watch` and the console need them, and a proxy must pass on the Upgrade and Connection headers"
		return check{"websockets", false, fmt.Sprintf("none could be opened (%v); %s", err, advice)}
	}
	return check{"websockets", true, "changes are pushed"}
}

// awaitModel gives a server that has just started, perhaps for this command, a moment to load its model.
func awaitModel(
	ctx context.Context, c *client.Client, e *client.StatusStatusEmbeddingsEmbeddingStatus,
) *client.StatusStatusEmbeddingsEmbeddingStatus {
	for !e.EndpointUp && e.Problem == nil {
		time.Sleep(200 * time.Millisecond)
		r, err := client.Status(ctx, c) // which fails once the check's time is up
		if err != nil || r.Status.Embeddings == nil {
			break
		}
		e = r.Status.Embeddings
	}
	return e
}

func checkEmbeddings(e *client.StatusStatusEmbeddingsEmbeddingStatus) check {
	message := fmt.Sprintf("%s has embedded %d of %s", e.Model, e.Embedded, count(e.Total, "skill"))
	switch {
	case e.Problem != nil:
		message += "; " + *e.Problem
	case !e.EndpointUp:
		message += "; it has not answered since the server started or a match last failed; the server's log has more"
	case e.Refused > 0:
		message += fmt.Sprintf(
			"; its endpoint refused %d, which are found by their words, and are sent again from time to time",
			e.Refused,
		)
	case e.Embedded < e.Total:
		return check{"embeddings", true, message + ", and is working on the rest"}
	default:
		return check{"embeddings", true, message}
	}
	return check{"embeddings", false, message}
}

func checkInstalls(c *client.Client) (checks []check) {
	for _, h := range harness.All {
		home, _ := os.UserHomeDir()
		for _, target := range slices.Backward(install.TargetsFrom(h, ".")) {
			if !target.Project {
				checks = append(checks, checkInstall(c, target, h.Name)...)
			} else if target.Root != home {
				checks = append(checks, checkInstall(c, target, h.Name+" --project")...)
			}
		}
	}
	if len(checks) == 0 {
		return []check{{"agents", true, "none is connected; `skillgraph install` connects those on this machine"}}
	}
	if _, err := exec.LookPath(program); err != nil {
		checks = append(checks, check{
			"PATH", false, "agents run `skillgraph` by name, and it is not on the PATH; add its folder",
		})
	}
	return checks
}

func checkInstall(c *client.Client, target install.Target, name string) []check {
	installed, command, problems := target.Check()
	if at := slices.Index(command, "--url"); at >= 0 && at+1 < len(command) && command[at+1] != c.URL() {
		problems = append(problems, fmt.Sprintf("the hook uses %s, while commands use %s", command[at+1], c.URL()))
	}
	switch {
	case !installed:
		return nil
	case len(problems) > 0:
		return []check{{name, false, strings.Join(problems, "; ") + "; run `skillgraph install " + name + "`"}}
	}
	return []check{{name, true, strings.TrimSpace("installed. " + target.Notice())}}
}
