package provider_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func returning(record provider.Record) provider.Func {
	return func(context.Context, provider.Job) provider.Record { return record }
}

func TestAShortWaitIsAShortCooldown(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		detail           string
		retryAfter, want time.Duration
	}{
		{"Rate limit reached. Please try again in 820ms.", 0, 820 * time.Millisecond},
		{"Retry after 1s 50 milliseconds", 0, 1050 * time.Millisecond},
		{"Try again in 2m.", 0, 2 * time.Minute},
		{"Try again in 3 hours.", 300 * time.Millisecond, 300 * time.Millisecond},
		{"Quota exceeded.", time.Hour, time.Hour},
	} {
		w := newWorld(t)
		cfg := w.config()
		limited := provider.Record{Outcome: provider.OutcomeRateLimited, Detail: c.detail, RetryAfter: c.retryAfter}
		w.opts.Funcs = map[agentsmode.Provider]provider.Func{"local": returning(limited)}
		synctest.Test(t, func(t *testing.T) {
			r := provider.Run(t.Context(), cfg, provider.Job{Route: readOnly("local")}, w.opts)
			cooling := provider.Probe(cfg, w.opts).Cooldowns
			if len(cooling) != 1 || time.Until(cooling[0].Until) != c.want || !cooling[0].Transient || !r.Transient {
				t.Errorf("%s: %+v after %+v", c.detail, cooling, r)
			}
		})
	}
}

// chatty tells of ten activities, a second apart, and of one more after it has passed.
func chatty(ctx context.Context, job provider.Job) provider.Record {
	for i := range 10 {
		job.Notify(provider.Activity{Text: strconv.Itoa(i)})
		time.Sleep(time.Second)
	}
	if ctx.Err() != nil {
		return provider.Record{Outcome: provider.OutcomeCancelled}
	}
	time.AfterFunc(time.Second, func() { job.Notify(provider.Activity{Text: "late"}) })
	return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS"}
}

func TestASlowListenerTakesNoTimeFromAFunction(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		var isListening atomic.Bool
		job := provider.Job{Notify: func(a provider.Activity) {
			if isListening.Swap(true) {
				t.Error("two calls overlap")
			}
			time.Sleep(time.Minute)
			heard = append(heard, a.Text)
			isListening.Store(false)
		}}
		opts := provider.Options{Timeout: 11 * time.Second, IdleTimeout: 2 * time.Second}
		r := provider.Func(chatty).Run(t.Context(), job, opts)
		if r.Verdict != "PASS" || r.Duration != 10*time.Second || strings.Join(heard, "") != "0123456789" {
			t.Errorf("it heard %v of %+v", heard, r)
		}

		heard = nil
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		provider.Func(chatty).Run(ctx, job, opts)
		atTheEnd := slices.Clone(heard)
		time.Sleep(time.Hour)
		if len(atTheEnd) != 2 || len(heard) != 2 {
			t.Errorf("with a cancel it heard %v, and then %v", atTheEnd, heard)
		}
	})
}

func TestAListenersPanicIsADeviation(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		job := provider.Job{Notify: func(provider.Activity) { panic("deaf") }}
		r := provider.Func(chatty).Run(t.Context(), job, provider.Options{})
		if r.Verdict != "PASS" || !strings.Contains(fmt.Sprint(r.Deviations), "deaf") {
			t.Errorf("got %+v", r)
		}
	})
}

func TestASlowListenerTakesNoTimeFromACLI(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.opts.Timeout, w.opts.IdleTimeout = 2*time.Second, 2*time.Second
	const tool = `{"type":"item.started","item":{"type":"command_execution","command":"ls"}}` + "\n"
	w.Script("codex", standin.Print(strings.Repeat(tool, 1200))+standin.CodexAnswers("GATE: PASS")) // more than a pipe holds
	heard := 0
	job := provider.Job{Route: readOnly("codex"), Notify: func(provider.Activity) {
		if heard++; heard == 1 {
			time.Sleep(w.opts.Timeout + 100*time.Millisecond)
		}
	}}
	if r := provider.Run(t.Context(), w.config(), job, w.opts); r.Verdict != "PASS" || len(r.Deviations) > 0 || heard != 1201 {
		t.Errorf("it heard %d of %+v", heard, r)
	}
}
