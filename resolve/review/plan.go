package review

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// plan returns the lanes that are owed something which can still be asked for, each with its prompts.
func (r *review) plan(ctx context.Context) (lanes []*lane, all []dispatch.Series) {
	for i, judged := range r.judge().Lanes {
		l := r.lanes[i]
		if judged.Owed == nil || l.asksNoMore {
			continue
		}
		routes := slices.DeleteFunc(slices.Concat(l.decision.Routes, l.decision.Standby), func(route resolve.Route) bool {
			_, tooSmall := r.splitFor(l, route)
			return record.Has(l.tried, route) || record.Has(judged.Owed.Have.Whole(), route) || tooSmall != nil
		})
		chosen, enough := judged.Owed.Choose(routes)
		if !enough && len(l.asked) > 0 {
			continue
		}
		series := dispatch.Series{Decision: l.decision, FailOn: l.policy.FailOn, Gate: r.gateOf(ctx, i)}
		if enough { // the opinions in the record may make up for a provider that is out
			series.Decision.Status, series.Decision.Reason, series.Decision.Remedy = resolve.StatusExternal, "", ""
		}
		series.Prompts = r.prompts(ctx, l, *judged.Owed, chosen, routes)
		lanes, all = append(lanes, l), append(all, series)
	}
	return lanes, all
}

// gateOf returns the gate of a series, which is the judge's verdict on its lane.
func (r *review) gateOf(ctx context.Context, lane int) func() resolve.Verdict {
	return func() resolve.Verdict {
		_ = r.reload(ctx) // the next one reports a failure
		return r.judge().Lanes[lane].Verdict
	}
}

// prompts puts each part to those of the chosen routes that it still needs. Of the
// other routes, those that would get the very same prompt are on standby for it.
func (r *review) prompts(ctx context.Context, l *lane, owed record.Owed, chosen, routes []resolve.Route) []dispatch.Prompt {
	var splits []*split
	takers := map[*split][]resolve.Route{}
	for _, route := range routes {
		s, _ := r.splitFor(l, route) // those that have none are not among the routes
		takers[s] = append(takers[s], route)
		if record.Has(chosen, route) && !slices.Contains(splits, s) {
			splits = append(splits, s)
		}
	}

	var prompts []dispatch.Prompt
	for _, s := range splits {
		for i := range s.parts {
			p := r.prompt(ctx, l, s, i)
			have := owed.Have.On(s.id, i+1)
			for _, route := range takers[s] {
				switch {
				case record.Has(have, route):
				case record.Has(chosen, route) && !owed.Count.IsMetBy(have):
					p.Routes, have = append(p.Routes, route), append(have, route)
				default:
					p.Standby = append(p.Standby, route)
				}
			}
			if len(p.Routes) > 0 {
				prompts = append(prompts, p)
			}
			for _, route := range p.Routes {
				r.noteSend(l, route, s, s.parts[i].files, len(p.Text))
			}
		}
	}
	if len(prompts) == 0 { // nobody can be asked, and dispatch says why
		prompts = append(prompts, dispatch.Prompt{Text: l.brief, Routes: []resolve.Route{}})
	}
	return prompts
}

// noteSend adds a prompt to what a reviewer is sent.
func (r *review) noteSend(l *lane, route resolve.Route, s *split, files []string, bytes int) {
	i := slices.IndexFunc(l.sends, func(send Send) bool { return send.Reviewer == route.Candidate })
	if i < 0 {
		i = len(l.sends)
		l.sends = append(l.sends, Send{Reviewer: route.Candidate, Files: []string{}, Since: s.since.Time, Rebased: r.isRebasedSince(s.since)})
	}
	send := &l.sends[i]
	isOnlyNamed := map[string]bool{}
	for _, f := range r.subject.Unseen() {
		isOnlyNamed[f.Path] = true
	}
	shown := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return isOnlyNamed[name] })
	send.Files = slices.Compact(append(send.Files, shown...)) // a file may go on in the next part
	send.Bytes += bytes
}

// prompt returns the question on one part, with no routes yet.
func (r *review) prompt(ctx context.Context, l *lane, s *split, i int) dispatch.Prompt {
	text, told := r.text(l, s, i)
	question := record.Question{
		Lane: l.policy.Lane, Brief: l.policy.Brief, FailOn: l.policy.FailOn, Wanted: l.policy.Wanted,
		Exclude: r.opts.Exclude, Unseen: reasonsOf(r.unseen()),
		Split: s.id, Part: i + 1, Parts: len(s.parts), Files: s.parts[i].files, Since: s.since.Digest,
		After: l.after, Told: told, Excused: r.past.excused(), Again: r.opts.Again,
	}
	p := dispatch.Prompt{Text: text, Ended: func(route resolve.Route, a dispatch.Attempt) { r.keep(ctx, r.opinionOf(ctx, question, route, a)) }}
	if len(s.parts) > 1 {
		p.Part = i + 1
	}
	return p
}

// take notes what came of asking. Another route may follow only those that said nothing,
// since an answer that was not understood must not make way for someone else's yes.
func (l *lane) take(result dispatch.Result) {
	if result.Gate == "" { // nothing was started
		l.asksNoMore = true
		return
	}
	l.asked = append(l.asked, result)
	for _, a := range result.Runs {
		l.tried = append(l.tried, resolve.Route{Candidate: a.Candidate})
		isMended := slices.ContainsFunc(result.Runs, func(later dispatch.Attempt) bool {
			return later.Candidate == a.Candidate && later.Part == a.Part && isWhole(later)
		})
		isSilent := a.Answer == "" && a.Outcome != provider.OutcomeOK && a.Outcome != provider.OutcomeNoVerdict
		l.asksNoMore = l.asksNoMore || !isMended && !isSilent
	}
	l.asksNoMore = l.asksNoMore || len(result.Runs) == 0 || result.Reason == dispatch.ReasonRefused
}

func isWhole(a dispatch.Attempt) bool {
	opinion := record.Opinion{Verdict: a.Verdict, CutOff: a.CutOff}
	return a.Outcome == provider.OutcomeOK && opinion.IsFinished()
}
