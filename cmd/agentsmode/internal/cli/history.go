package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/history"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

var groupings = []history.By{history.ByProvider, history.ByLane, history.ByModel, history.ByProject, history.ByDay}

func (a *app) usageCommand() *cobra.Command {
	var since, by string
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show what the agents' runs took and cost, and which failed",
		Long: "Sum up the attempts of all your projects: runs, failures by kind, times, tokens\n" +
			"and the cost that the providers reported. With AGENTSMODE_NO_HISTORY=1, no\n" +
			"attempt is kept.",
		Example: "  agentsmode usage\n  agentsmode usage --since 2w --by day",
		Args:    cobra.NoArgs,
		RunE: handle(a, a.locate, func(c call, at agentsmode.Location) (reply, error) {
			start, err := parseSince(since, time.Now().Truncate(time.Second))
			if err != nil {
				return reply{}, err
			}
			summary, err := history.Summarize(c.Context(), at.State, history.Query{Since: start, By: history.By(strings.ToLower(by))})
			return reply{warnings: summary.Warnings, json: summary, text: func() { a.printUsage(summary) }}, err
		}),
	}
	cmd.Flags().StringVar(&since, "since", "7d", "start at this `time`: an age such as 36h or 2w, a date, today or all")
	cmd.Flags().StringVar(&by, "by", string(history.ByProvider), "group by this `field`: "+phrase.List(groupings))
	a.flags(cmd).complete("since", fixed("today", "yesterday", "7d", "30d", "all"))
	a.flags(cmd).complete("by", fixed(groupings...))
	return cmd
}

func (a *app) printUsage(s history.Summary) {
	period := "in the history"
	if !s.Since.IsZero() {
		period = "since " + s.Since.Local().Format("2006-01-02 15:04")
	}
	if s.Total.Runs == 0 {
		a.stdout.line("No runs %s.", period)
		return
	}
	a.stdout.line("%s %s, in all projects", phrase.Count(s.Total.Runs, "run"), period)
	a.stdout.line("")
	a.stdout.usageTable(s)
	a.stdout.line("")
	a.stdout.line("%s answered  %s failed  IN and OUT are tokens", answeredMark, failedMark)
	if s.Total.CostIsLowerBound {
		a.stdout.line("≥ is a lower bound, and - is unknown: not every run reports a cost")
	}
}

const (
	longBar      = 10
	shortBar     = 5
	answeredMark = "█"
	failedMark   = "░"
)

// usageTable gives each group a name, a bar and figures that are aligned to the right, with its failures below.
func (s *stream) usageTable(sum history.Summary) {
	rows := [][]string{{strings.ToUpper(string(sum.By)), "", "RUNS", "MEDIAN", "SLOWEST", "IN", "OUT", "COST"}}
	for _, g := range sum.Groups {
		rows = append(rows, usageRow(groupName(sum.By, g), g))
	}
	if len(sum.Groups) > 1 {
		rows = append(rows, usageRow("total", sum.Total))
	}
	const name, bar, figures = 0, 1, 2
	widths, _ := s.columns(rows, text.StringWidth)
	widths[name], widths[bar] = s.share(widths[name], span(widths[figures:])+2*len(gap))
	most := slices.MaxFunc(sum.Groups, func(a, b history.Group) int { return a.Runs - b.Runs }).Runs
	groups := slices.Concat([]history.Group{{}}, sum.Groups, []history.Group{{}}) // the heading and the total have no bar
	for i, row := range rows {
		if text.StringWidth(row[name]) > widths[name] { // it gets a line of its own
			s.wrapped("", row[name])
			row[name] = ""
		}
		row[bar] = s.bar(groups[i], most, widths[bar])
		for column := figures; column < len(row); column++ {
			row[column] = text.AlignRight.Apply(row[column], widths[column])
		}
		s.row(row, widths, i == 0)
		if len(groups[i].Failures) > 0 {
			s.headed("  ", "failed:", red, failuresOf(groups[i]))
		}
	}
}

// share divides the columns that the figures leave. The bars give way first, if the names then fit.
func (s *stream) share(longestName, taken int) (nameWidth, barWidth int) {
	room := s.width() - taken
	switch {
	case s.width() == 0:
		return longestName, longBar
	case longestName+shortBar <= room:
		return longestName, min(room-longestName, longBar)
	default:
		return max(room-longBar, len("PROVIDER")), longBar
	}
}

func groupName(by history.By, g history.Group) string {
	switch {
	case g.Name == "" && by == history.ByModel:
		return "(default)"
	case g.Name == "":
		return "(none)"
	case by == history.ByProject:
		return diag.Printable(fromHome(g.Name)) // by short, this project would be a dot
	default:
		return diag.Printable(g.Name)
	}
}

// bar is as long as the group's share of the most runs. Any answer shows in it, and so does any failure.
func (s *stream) bar(g history.Group, most, barWidth int) string {
	failed := 0
	for _, count := range g.Failures {
		failed += count
	}
	marks := func(runs int) int { return max((runs*barWidth+most/2)/most, min(runs, 1)) }
	bad := min(marks(failed), barWidth-min(g.Runs-failed, 1))
	good := min(marks(g.Runs-failed), barWidth-bad)
	return s.paint(strings.Repeat(answeredMark, good), cyan) + s.paint(strings.Repeat(failedMark, bad), red)
}

func usageRow(name string, g history.Group) []string {
	return []string{name, "", fmt.Sprint(g.Runs), briefTime(g.Median), briefTime(g.Slowest), briefCount(g.InputTokens), briefCount(g.OutputTokens), costOf(g)}
}

// failuresOf lists the commonest kind first.
func failuresOf(g history.Group) string {
	kinds := slices.SortedFunc(maps.Keys(g.Failures), func(a, b provider.Outcome) int {
		return cmp.Or(g.Failures[b]-g.Failures[a], cmp.Compare(a, b))
	})
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		parts[i] = fmt.Sprint(g.Failures[kind], " ", kind)
	}
	return phrase.List(parts)
}

func briefTime(d time.Duration) string {
	seconds, minutes := int(d.Round(time.Second).Seconds()), int(d.Round(time.Minute).Minutes())
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
	}
}

func briefCount(n int64) string {
	if n == 0 {
		return "-"
	}
	amount := float64(n)
	units := []string{"", "k", "M", "G", "T"}
	for amount >= 999.5 && len(units) > 1 {
		amount /= 1000
		units = units[1:]
	}
	if amount < 9.95 && units[0] != "" {
		return fmt.Sprintf("%.1f%s", amount, units[0])
	}
	return fmt.Sprintf("%.0f%s", amount, units[0])
}

func costOf(g history.Group) string {
	cost := fmt.Sprintf("$%.2f", g.CostUSD)
	if g.CostUSD < 0.01 {
		cost = fmt.Sprintf("$%.4f", g.CostUSD)
	}
	switch {
	case g.CostUSD == 0:
		return "-"
	case g.CostIsLowerBound:
		return "≥" + cost
	default:
		return cost
	}
}
