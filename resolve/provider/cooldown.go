package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve"
)

const (
	defaultCooldown = 5 * time.Minute
	longestCooldown = 32 * 24 * time.Hour // anything beyond was misread
)

type cooldownRecord struct {
	Version int       `json:"version"`
	Until   time.Time `json:"until"`
	Detail  string    `json:"detail"`
	// Resets says that a function gave the time, so the limit ends by itself whatever the detail's words.
	Resets bool `json:"resets,omitzero"`
}

// cooldownFile is that of one model or, for "", of all. It is shared by all
// projects for a built-in command, since a limit is the account's.
func (s setup) cooldownFile(model string) statefile.File[cooldownRecord] {
	name := string(s.name)
	switch {
	case s.answer != nil: // it need not share an account with the CLI of its name
		name = "func-" + url.QueryEscape(name)
	case s.replaced:
		name = statefile.Hash(s.executable + "\x00" + strings.Join(s.Command, "\x00"))
	}
	if model != "" {
		name += "@" + url.QueryEscape(model)
	}
	return statefile.File[cooldownRecord]{State: s.at.State, Kind: "cooldowns", Name: name}
}

// coolDown starts a cooldown after a run on model: for retryAfter, or else for as long as the complaint says. It never shortens one.
func (s setup) coolDown(model, complaint string, retryAfter time.Duration) error {
	now := time.Now()
	until := announcedReset(complaint, now)
	if retryAfter > 0 {
		until = now.Add(retryAfter)
	}
	if !until.After(now) || until.Sub(now) > longestCooldown {
		until = now.Add(defaultCooldown)
	}
	for _, limited := range limitedModels(model, complaint) {
		file := s.cooldownFile(limited)
		// It is saved even if the caller has given up by now.
		err := file.Update(context.Background(), func() (cooldownRecord, error) {
			if old, _ := file.Read(); old.Until.After(until) { // one that cannot be read is none
				return old, nil
			}
			return cooldownRecord{statefile.Version, until.UTC().Truncate(time.Millisecond), complaint, retryAfter > 0}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var oneModelsLimit = pattern(`\b(opus|sonnet|haiku|fable)(?: [\d.]+)?(?: weekly| daily| usage)* limit|` +
	`limit (?:reached )?for (?:claude )?(opus|sonnet|haiku|fable|gpt-[\w.-]*\w)`)

// limitedModels returns the models that a limit is on. That is "", for all, unless the complaint names one.
func limitedModels(asked, complaint string) []string {
	match := oneModelsLimit().FindStringSubmatch(complaint)
	if match == nil {
		return []string{""}
	}
	named := strings.ToLower(cmp.Or(match[1:]...))
	if asked == "" {
		return []string{named, resolve.DefaultModel}
	}
	return []string{named}
}

// cooldowns returns those that have not ended, each with its warning.
func (s setup) cooldowns(now time.Time) ([]resolve.Cooldown, diag.List) {
	var (
		active   []resolve.Cooldown
		warnings diag.List
	)
	for _, model := range s.cooledModels() {
		file := s.cooldownFile(model)
		record, _ := file.Read() // a cooldown only saves a wasted attempt, so one that cannot be read is none
		if !record.Until.After(now) {
			continue
		}
		what := strings.TrimSpace(fmt.Sprint(s.name, " ", model))
		warning := diag.Warningf(diag.CodeUnavailable, "%s hit a usage limit, and is cooling down until %s", what, record.Until.Local().Format("Jan 2 15:04 MST")).
			WithRemedy("wait, or delete " + file.Path() + " to try it sooner")
		warnings = append(warnings, warning)
		active = append(active, resolve.Cooldown{
			Provider: s.name, Model: model, Until: record.Until, Detail: warning.Message + "; " + warning.Remedy,
			Transient: record.Resets || classify(record.Detail) != causeCredit,
		})
	}
	return active, warnings
}

// cooledModels returns "", and each model that has a cooldown's file.
func (s setup) cooledModels() []string {
	models := []string{""}
	whole := s.cooldownFile("")
	if whole.State == "" {
		return models
	}
	entries, _ := os.ReadDir(filepath.Dir(whole.Path())) // as for a file that cannot be read
	for _, entry := range entries {
		escaped, isOurs := strings.CutPrefix(entry.Name(), whole.Name+"@")
		escaped, isRecord := strings.CutSuffix(escaped, ".json")
		if model, err := url.QueryUnescape(escaped); isOurs && isRecord && err == nil {
			models = append(models, model)
		}
	}
	return models
}
