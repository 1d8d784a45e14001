package waves

import (
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/internal/glob"
)

// index is a tree of the segments of some items' scopes. An item can be marked with a number.
// The index then finds the numbers of those that may overlap an item, without a look at the rest.
//
// It errs towards an overlap: two scopes are apart only if no path lies in both.
type index struct {
	root  *node
	paths [][][]*node // of each scope of each item, from below the root
}

// node is a segment. A scope ends before any segment that may span folders, and covers all below its end.
type node struct {
	head, tail string // as glob.LiteralEnds returns them
	isGlob     bool

	names, globs *heads // the children; nil if there are none

	ending, reaching Set // the marks of the scopes that end here, and of those that end here or below
}

func newIndex(ctx context.Context, items []Item) (*index, error) {
	x := &index{root: &node{}, paths: make([][][]*node, len(items))}
	for i, item := range items {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for _, s := range parseScopes(item.Scope) {
			x.paths[i] = append(x.paths[i], x.root.grow(s))
		}
	}
	return x, nil
}

// grow returns the nodes of a scope, and adds those that are new.
func (n *node) grow(s scope) []*node {
	path := make([]*node, 0, len(s))
	for _, segment := range s {
		if spansFolders(segment) {
			break
		}
		n = n.child(segment)
		path = append(path, n)
	}
	return path
}

// child treats globs with the same ends as one, since nothing else of them is compared.
func (n *node) child(segment string) *node {
	head, tail := glob.LiteralEnds(segment)
	isGlob := strings.ContainsAny(segment, glob.Wildcards)
	children := &n.names
	if isGlob {
		children = &n.globs
	}
	if *children == nil {
		*children = &heads{}
	}
	place := (*children).reach(head)
	for _, child := range place.nodes {
		if child.tail == tail {
			return child
		}
	}
	child := &node{head: head, tail: tail, isGlob: isGlob}
	place.nodes = append(place.nodes, child)
	return child
}

func (x *index) mark(item, number int) {
	for _, path := range x.paths[item] {
		last := x.root
		last.reaching.Add(number)
		for _, last = range path {
			last.reaching.Add(number)
		}
		last.ending.Add(number)
	}
}

// overlapping returns the marks of the items that may overlap one.
func (x *index) overlapping(item int) Set {
	var found Set
	for _, path := range x.paths[item] {
		x.root.collect(path, &found)
	}
	return found
}

// collect adds the marks of the scopes at and below n that may overlap the rest of a path.
func (n *node) collect(rest []*node, found *Set) {
	if len(n.reaching.words) == 0 {
		return
	}
	if len(rest) == 0 {
		found.addAll(n.reaching)
		return
	}
	found.addAll(n.ending)
	next := rest[0]
	// Where a glob is involved, one head must start with the other, and one tail end with the other.
	tryTails := func(child *node) {
		if strings.HasSuffix(child.tail, next.tail) || strings.HasSuffix(next.tail, child.tail) {
			child.collect(rest[1:], found)
		}
	}
	n.globs.eachRelated(next.head, tryTails)
	if next.isGlob {
		n.names.eachRelated(next.head, tryTails)
	} else if child := n.names.exactly(next.head); child != nil {
		child.collect(rest[1:], found)
	}
}
