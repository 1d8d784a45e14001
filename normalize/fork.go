package normalize

import (
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Fork copies the effective lanes of a profile into one file, under a name
// that is not in use. It does not make the copy the active profile.
func Fork(ctx context.Context, from, name agentsmode.Profile, opts EditOptions) (Report, error) {
	w, t, err := opts.open()
	if err != nil {
		return Report{}, err
	}
	cfg, err := agentsmode.Load(w.opts)
	if err != nil {
		return Report{}, err
	}
	j, err := forkJob(cfg, from, name)
	if err != nil {
		return Report{}, err
	}
	return w.rewrite(ctx, t, j)
}

func forkJob(cfg *agentsmode.Config, from, name agentsmode.Profile) (job, error) {
	leaves, err := copyProfile(cfg, from, name)
	if err != nil {
		return job{}, err
	}
	profile := overlay.TopPath(contract.KeyProfiles).Child(leaves[0].Names[0])
	return job{edit: func(d *draft, fresh bool) error {
		if slices.ContainsFunc(d.leaves, func(l overlay.Leaf) bool { return profile.Holds(l.Path) }) {
			return nameInUse(name)
		}
		d.addMarker, d.leaves = fresh, append(d.leaves, leaves...)
		d.changed(diag.CodeEdited, 0, "copied the profile %s to %s", from, profile.Names[0])
		return nil
	}}, nil
}

func nameInUse(name agentsmode.Profile) error {
	return diag.Errorf(diag.CodeExists, "the profile name %q is in use", name).WithRemedy("choose another name")
}

func profileNames(cfg *agentsmode.Config) []string {
	var names []string
	for _, profile := range cfg.Profiles() {
		names = append(names, string(profile))
	}
	return names
}

// copyProfile returns a profile's leaves under a new name.
func copyProfile(cfg *agentsmode.Config, from, name agentsmode.Profile) ([]overlay.Leaf, error) {
	defined := profileNames(cfg)
	source, ok := suggest.Match(string(from), defined)
	if !ok {
		return nil, diag.Errorf(diag.CodeUnknownProfile, "unknown profile %q", from).WithRemedy(suggest.Remedy(string(from), defined))
	}
	if _, taken := suggest.Match(string(name), defined); taken {
		return nil, nameInUse(name)
	}
	if suggest.Same(string(name), contract.RetiredProfile) {
		return nil, diag.Errorf(diag.CodeExists, "a profile named %q was once shipped, and a read would remove it", name).WithRemedy("choose another name")
	}
	selector, err := overlay.Assign(contract.KeyProfile, string(name))
	if err != nil {
		return nil, diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid profile name", name).WithRemedy(diag.From(err)[0].Remedy)
	}
	profile := overlay.TopPath(contract.KeyProfiles).Child(selector.Value)
	leaves := []overlay.Leaf{{Path: profile, Value: overlay.EmptyMap}}
	for _, leaf := range cfg.Leaves(contract.KeyProfiles + "." + source) {
		if lane, ok := strings.CutPrefix(leaf.Key, contract.KeyProfiles+"."+source+"."); ok {
			copied, err := overlay.Assign(profile.Child(lane).Key, leaf.Value)
			if err != nil {
				return nil, err
			}
			leaves = append(leaves, copied)
		}
	}
	return overlay.PruneEmptyMaps(leaves), nil
}
