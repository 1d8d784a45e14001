package resolve

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// findAuthor returns the vendor that the request names, itself or by one of its providers.
// A name that is far from all known ones is a vendor that has no candidate here.
func (q *question) findAuthor() (agentsmode.Vendor, error) {
	name := adapter.Canonical(string(q.req.Author))
	var known []string
	for _, provider := range append(q.cfg.Providers(), q.facts.Supplied...) {
		maker := q.maker(string(provider))
		if name == string(provider) || name == string(maker) {
			return maker, nil
		}
		known = append(known, string(provider), string(maker))
	}
	if _, isNear := suggest.Nearest(name, known); isNear || !contract.IsWord(name) {
		return "", diag.Errorf(diag.CodeInvalidValue, "%.80q is not a vendor", q.req.Author).
			WithRemedy(suggest.DidYouMean(name, known) + "name the author's vendor, such as openai, or its provider")
	}
	return agentsmode.Vendor(name), nil
}

// maker returns a provider's vendor. One of unknown vendor stands for itself.
func (q *question) maker(provider string) agentsmode.Vendor {
	c := q.lookUp(provider)
	return agentsmode.Vendor(cmp.Or(c.builtIn.Vendor, q.setting(&c, contract.FieldVendor).Value(), provider))
}

// withAuthorLast returns an order with the author's candidates at the back, ahead only of reserve.
func (q *question) withAuthorLast(order []string, t *trail) []string {
	t.note(StepAuthor, "", string(q.req.Author))
	place := func(name string) int {
		switch {
		case name == contract.Reserve:
			return 2
		case q.maker(name) == q.req.Author:
			return 1
		default:
			return 0
		}
	}
	return slices.SortedStableFunc(slices.Values(order), func(a, b string) int { return place(a) - place(b) })
}

// warnOfAuthor warns if nobody but the author would review the work.
func (q *question) warnOfAuthor(routes []Route, t *trail) {
	isOther := func(r Route) bool { return cmp.Or(r.Vendor(), agentsmode.Vendor(r.Provider)) != q.req.Author }
	if q.family == contract.Review && !slices.ContainsFunc(routes, isOther) {
		t.warn(agentsmode.Source{}, diag.Warningf(diag.CodeSameProvider,
			"%s wrote the work, and is the only vendor to review it on %s", q.req.Author, q.lane).
			WithRemedy("put a provider of another vendor into the lane's order, or ask for more opinions"))
	}
}
