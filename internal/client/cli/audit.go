package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const auditIsOff = "the audit is off: this server records deliveries only if it runs with `skillgraph serve --audit 90d`"

// listReceipts shows who was delivered a skill. since is nil for all that is on record.
func listReceipts(ctx context.Context, a *app, c *client.Client, ref string, since *time.Time) error {
	all := client.Audit{Nodes: []client.Receipt{}}
	for more := true; more; more = all.PageInfo.HasNextPage {
		response, err := client.GetAudit(ctx, c, c.Scope(), cmp.Or(all.SkillId, ref), since, client.MaxPage,
			all.PageInfo.EndCursor)
		if err != nil {
			return err
		}
		page := response.SkillAudit
		page.Nodes = append(all.Nodes, page.Nodes...)
		all = page
	}
	if !all.Recording && len(all.Nodes) == 0 { // an empty list would pass for "nobody"
		return skill.Errorf(skill.Invalid, auditIsOff)
	}
	if !all.Recording {
		a.notef("warning: %s; these records are from when it did", auditIsOff)
	}
	if all.LostAt != nil {
		a.notef("warning: deliveries may be missing: until %s a server had no room for all that it could not yet store",
			showCell(all.LostAt))
	}
	return a.print(&all, func() { printReceipts(a, &all) })
}

func printReceipts(a *app, all *client.Audit) {
	if len(all.Nodes) == 0 {
		a.printf("No delivery of %q (%s) is on record.", all.SkillName, all.SkillId)
		return
	}
	a.printf("Deliveries of %q (%s). A row covers one token and one revision within an hour.\n\n", all.SkillName,
		all.SkillId)
	printTable(a, "USER\tREVISION\tFIRST\tLAST\tTOKEN", all.Nodes, func(r client.Receipt) []any {
		return []any{cmp.Or(r.User, "(anonymous)"), r.Revision, r.FirstAt, r.LastAt, cmp.Or(r.TokenId, "-")}
	})
}

func describeAudit(server *client.StatusStatus) string {
	return "ON: the server records which shared skills you are delivered and when, whatever your usage setting, " +
		"and admins can read that for " + skill.DescribeHours(server.AuditHours)
}
