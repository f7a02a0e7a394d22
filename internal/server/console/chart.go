package console

import (
	"bytes"
	"html/template"
	"math"
	"strconv"
	"time"

	"github.com/go-analyze/charts/chartdraw"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// drawDays draws the counts of the last days as lines.
// Every part has a class and no style of its own, so the style sheet colours it.
func drawDays(tallies []skill.Tally, span int) (template.HTML, error) {
	span = max(2, span)
	first := skill.DayOf(time.Now()) - skill.Day(span-1)
	byDay := map[string]skill.Counts{}
	highest := int64(1)
	for _, t := range tallies {
		byDay[t.Key] = t.Counts
		highest = max(highest, t.Suggested, t.Fetched, t.Invoked)
	}
	line := func(class string, count func(skill.Counts) int64) chartdraw.Series {
		series := chartdraw.ContinuousSeries{Style: chartdraw.Style{ClassName: "line " + class}}
		for i := range span {
			series.XValues = append(series.XValues, float64(i))
			series.YValues = append(series.YValues, float64(count(byDay[(first+skill.Day(i)).String()])))
		}
		return series
	}
	axis := chartdraw.Style{ClassName: "axis"}
	blank := chartdraw.Style{ClassName: "blank"}
	hidden := chartdraw.Hidden()
	chart := chartdraw.Chart{
		Width: 900, Height: 240, Canvas: blank,
		Background: chartdraw.Style{
			ClassName: "blank", Padding: chartdraw.Box{Top: 20, Left: 24, Right: 30, Bottom: 16},
		},
		XAxis: chartdraw.XAxis{
			Style: axis, TickStyle: axis, Ticks: dayTicks(first, span), GridMajorStyle: hidden, GridMinorStyle: hidden,
		},
		YAxis: chartdraw.YAxis{
			Style: axis, TickStyle: axis, Ticks: countTicks(highest), Zero: chartdraw.GridLine{Style: hidden},
			GridMajorStyle: hidden, GridMinorStyle: hidden,
		},
		YAxisSecondary: chartdraw.YAxis{Style: hidden, GridMajorStyle: hidden, GridMinorStyle: hidden},
		Series: []chartdraw.Series{
			line("suggested", func(c skill.Counts) int64 { return c.Suggested }),
			line("fetched", func(c skill.Counts) int64 { return c.Fetched }),
			line("invoked", func(c skill.Counts) int64 { return c.Invoked }),
		},
	}
	var svg bytes.Buffer
	err := chart.Render(chartdraw.SVG, &svg)
	return template.HTML(svg.String()), err //nolint:gosec // it has only numbers and dates
}

// dayTicks returns at most four dates, which is what a phone has room for.
func dayTicks(first skill.Day, span int) (ticks []chartdraw.Tick) {
	steps := min(span-1, 3)
	for step := range steps + 1 {
		i := step * (span - 1) / steps
		day, _ := time.Parse(time.DateOnly, (first + skill.Day(i)).String())
		ticks = append(ticks, chartdraw.Tick{Value: float64(i), Label: day.Format("2 Jan")})
	}
	return ticks
}

// countTicks returns a few round numbers, from 0 to highest or more.
func countTicks(highest int64) (ticks []chartdraw.Tick) {
	const steps = 4
	minStep := math.Ceil(float64(highest) / steps)
	unit := math.Pow(10, math.Floor(math.Log10(minStep)))
	step := unit * math.Ceil(minStep/unit)
	for i := range steps + 1 {
		ticks = append(ticks, chartdraw.Tick{Value: float64(i) * step, Label: strconv.Itoa(i * int(step))})
	}
	return ticks
}
