package waves

import "strings"

// heads is a radix tree of nodes, by their heads. Nil is an empty one.
type heads struct {
	label string  // what it adds to its parent's text
	nodes []*node // whose head ends here
	below []*heads
}

// branch returns the subtree whose label starts with the first byte of text, or nil.
func (h *heads) branch(text string) *heads {
	for _, next := range h.below {
		if next.label[0] == text[0] {
			return next
		}
	}
	return nil
}

// reach returns the place of a head, and makes it if it is new.
func (h *heads) reach(head string) *heads {
	for head != "" {
		next := h.branch(head)
		if next == nil {
			next = &heads{label: head}
			h.below = append(h.below, next)
		}
		shared := 1
		for shared < min(len(head), len(next.label)) && head[shared] == next.label[shared] {
			shared++
		}
		if shared < len(next.label) {
			rest := *next
			rest.label = next.label[shared:]
			*next = heads{label: next.label[:shared], below: []*heads{&rest}}
		}
		h = next
		head = head[shared:]
	}
	return h
}

// exactly returns the first node with a head, or nil.
func (h *heads) exactly(head string) *node {
	for h != nil && strings.HasPrefix(head, h.label) {
		head = head[len(h.label):]
		if head == "" && len(h.nodes) > 0 {
			return h.nodes[0]
		}
		if head == "" {
			break
		}
		h = h.branch(head)
	}
	return nil
}

// eachRelated visits the nodes whose head starts with the given one, or is a start of it.
func (h *heads) eachRelated(head string, visit func(*node)) {
	switch {
	case h == nil:
	case strings.HasPrefix(h.label, head):
		h.each(visit)
	case strings.HasPrefix(head, h.label):
		for _, n := range h.nodes {
			visit(n)
		}
		rest := head[len(h.label):]
		h.branch(rest).eachRelated(rest, visit)
	}
}

func (h *heads) each(visit func(*node)) {
	for _, n := range h.nodes {
		visit(n)
	}
	for _, next := range h.below {
		next.each(visit)
	}
}
