package yamlsrc

import "sync"

// chunk is the unit in which nodes are allocated. They are most of what a load
// allocates and it keeps none, so chunks are used again.
type chunk struct {
	nodes [39]Node // as many as fit in 4 KiB
	next  *chunk
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// arena hands out one doc's nodes.
type arena struct {
	last *chunk
	free []Node
}

func (a *arena) node(line, offset int) *Node {
	if len(a.free) == 0 {
		c := chunks.Get().(*chunk)
		c.next, a.last, a.free = a.last, c, c.nodes[:]
	}
	n := &a.free[0]
	n.Line, n.Offset, a.free = line, offset, a.free[1:]
	return n
}

// Release gives the doc's nodes to a later parse. Nothing may use them
// afterwards. A doc that is not released is simply collected.
func (doc *Doc) Release() {
	for c := doc.nodes.last; c != nil; c = doc.nodes.last {
		doc.nodes.last, *c = c.next, chunk{}
		chunks.Put(c)
	}
	*doc = Doc{Path: doc.Path}
}
