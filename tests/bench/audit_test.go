package bench

import (
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// BenchmarkAudit fetches 500 skills in turn from the response cache of two servers, of which one keeps an audit.
// Each round is long enough to take in the audit's writes, which come once a second.
func BenchmarkAudit(b *testing.B) {
	all := loads(b)
	fetch := all[slices.IndexFunc(all, func(l load) bool { return l.name == "fetch" })].body
	audited, plain := serveLibrary(b, storetest.SQLite(b), "--audit", "90d"), serveLibrary(b, storetest.SQLite(b))
	rate := func(s *rig.Process) func() float64 {
		return func() float64 {
			sum := throughput(b, s.URL, fetch) + throughput(b, s.URL, fetch) + throughput(b, s.URL, fetch)
			// So that no write falls in the other's round.
			s.Must(`{ skillAudit(skill: "release-notes") { totalCount } }`, nil)
			return sum / 3
		}
	}
	on, off, ratio := alternate(rounds, rate(audited), rate(plain))
	name := audited.Send("POST", "/graphql", string(fetch(0))).At("data.skill.name")
	recorded := audited.Must(`query($name: String!) { skillAudit(skill: $name) { totalCount } }`, rig.Vars{"name": name})
	if recorded.At("data.skillAudit.totalCount") == "0" || audited.Metric("skillgraph_cache_hits_total") < on {
		b.Error("the fetches were not recorded, or did not come from the cache")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(on, "req/s")
	b.ReportMetric(off, "unaudited-req/s")
	b.ReportMetric(ratio, "of-unaudited")
}
