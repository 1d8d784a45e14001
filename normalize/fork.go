package normalize

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Fork copies the effective lanes of a profile into one file, under a name
// that is not in use. It does not make the copy the active profile.
func Fork(ctx context.Context, from, name agentsmode.Profile, opts EditOptions) (Report, error) {
	f, err := opts.file()
	if err != nil {
		return Report{}, err
	}
	c, err := forking(f, from, name)
	if err != nil {
		return Report{}, err
	}
	return f.edit(ctx, c)
}

func forking(f file, from, name agentsmode.Profile) (change, error) {
	cfg, err := f.config()
	if err != nil {
		return change{}, err
	}
	leaves, err := copyProfile(cfg, from, name)
	if err != nil {
		return change{}, err
	}
	profile := overlay.TopPath(contract.KeyProfiles).Child(leaves[0].Names[0])
	return change{apply: func(d *draft) error {
		if slices.ContainsFunc(d.leaves, func(l overlay.Leaf) bool { return profile.Holds(l.Path) }) {
			return nameInUse(name)
		}
		d.addMarker, d.leaves = d.isNew(), append(d.leaves, leaves...)
		d.note(diag.CodeEdited, 0, "copied the profile %s to %s", from, profile.Names[0])
		return nil
	}}, nil
}

func nameInUse(name agentsmode.Profile) error {
	return diag.Errorf(diag.CodeExists, "the profile name %q is in use", name).WithRemedy("choose another name")
}

// copyProfile returns a profile's leaves under a new name.
func copyProfile(cfg *agentsmode.Config, from, name agentsmode.Profile) ([]overlay.Leaf, error) {
	defined := phrase.Strings(cfg.Profiles())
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
	for _, e := range policy.Of(cfg).Under(profile.Parent().Child(source)) {
		if !e.Leaf.IsMap() {
			leaves = append(leaves, overlay.ListLeaf(profile.Child(e.Leaf.Lane()), e.List()))
		}
	}
	return overlay.PruneEmptyMaps(leaves), nil
}
