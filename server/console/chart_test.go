package console

import (
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestAChartOfAnySpanHasNoStyleThatThePagesPolicyWouldBlock(t *testing.T) {
	for span, count := range map[int]int64{1: 0, 7: 1, 30: 13, 400: 1e7} {
		svg, err := drawDays([]skill.Tally{{Key: skill.DayOf(time.Now()).String(), Counts: skill.Counts{Fetched: count}}}, span)
		if err != nil || strings.Contains(string(svg), "style") || !strings.Contains(string(svg), "line fetched") {
			t.Errorf("%d days gave %v:\n%s", span, err, svg)
		}
	}
}
