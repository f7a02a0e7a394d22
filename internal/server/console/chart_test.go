package console

import (
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestAChartOfAnySpanHasNoStyleThatThePagesPolicyWouldBlock(t *testing.T) {
	for span, count := range map[int]int64{1: 0, 7: 1, 30: 13, 400: 1e7} {
		svg, err := drawDays([]skill.Tally{
			{Key: skill.DayOf(time.Now()).String(), Counts: skill.Counts{Fetched: count}},
		}, span)
		if err != nil || strings.Contains(string(svg), "style") || !strings.Contains(string(svg), "line fetched") {
			t.Errorf("%d days gave %v:\n%s", span, err, svg)
		}
	}
}

func TestAChartsDatesReachBothEndsAndStayAFifthOfItsWidthApart(t *testing.T) {
	for span := 2; span <= 400; span++ {
		ticks, last := dayTicks(0, span), float64(span-1)
		if ticks[0].Value != 0 || ticks[len(ticks)-1].Value != last {
			t.Errorf("the dates of %d days miss an end: %v", span, ticks)
		}
		for i, tick := range ticks[1:] {
			if tick.Value-ticks[i].Value < last/5 {
				t.Errorf("the dates of %d days crowd: %v", span, ticks)
			}
		}
	}
}
