package provider

import (
	"sync"

	"github.com/agentsmode/agents-mode/internal/fault"
)

// relay tells a listener of activities, in order and one at a time, without holding up whoever adds them.
type relay struct {
	listen    func(Activity)
	cancelled func() error // once it returns an error, what waits is dropped
	telling   sync.WaitGroup
	panicked  error // of the listener, which is then told no more

	mu      sync.Mutex
	waiting []Activity
	isBusy  bool // a goroutine is working through them
	isEnded bool
}

func (r *relay) add(a Activity) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isEnded {
		return
	}
	r.waiting = append(r.waiting, a)
	if !r.isBusy {
		r.isBusy = true
		r.telling.Go(r.tell)
	}
}

func (r *relay) tell() {
	for r.panicked == nil {
		a, found := r.next()
		if !found {
			return
		}
		r.panicked = fault.Catch("the function that listens", func() error {
			r.listen(a)
			return nil
		})
	}
}

func (r *relay) next() (a Activity, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isBusy = len(r.waiting) > 0 && r.cancelled() == nil
	if r.isBusy {
		a, r.waiting = r.waiting[0], r.waiting[1:]
	}
	return a, r.isBusy
}

// close takes no more, and waits until the listener has had all that came before. The error is its panic.
func (r *relay) close() error {
	r.mu.Lock()
	r.isEnded = true
	r.mu.Unlock()
	r.telling.Wait()
	return r.panicked
}
