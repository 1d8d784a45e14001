package record

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// Record is a set of entries, the oldest first. The order serves reports, and no verdict depends on it.
type Record []Entry

// Decode reads stored entries. One that cannot be read stays in the record as such.
func Decode(stored []json.RawMessage) Record {
	var r Record
	for _, data := range stored {
		var e Entry
		err := json.Unmarshal(data, &e)
		if err != nil || !e.isSound() {
			e = Entry{ID: ID(fmt.Sprintf("%x", sha256.Sum256(data))[:32])}
		}
		r = append(r, e)
	}
	return Merge(r)
}

func (e Entry) isSound() bool {
	if o := e.Opinion; o != nil && (o.Lane == "" || o.Part < 1 || o.Part > o.Parts) {
		return false
	}
	return e.Version == Version && e.ID != "" && e.Digest != "" && !e.isUnreadable()
}

// Encode returns the entry on one line.
func (e Entry) Encode() json.RawMessage {
	data, _ := json.Marshal(e) // it is plain data
	return data
}

// Merge returns the union of some records. Two entries that share an ID, and differ, both stay.
func Merge(records ...Record) Record {
	all := slices.Concat(records...)
	order := func(a, b Entry) int {
		c := cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
		if c != 0 {
			return c
		}
		return bytes.Compare(a.Encode(), b.Encode())
	}
	slices.SortFunc(all, order)
	return slices.CompactFunc(all, func(a, b Entry) bool { return order(a, b) == 0 })
}

// where returns the entries that pass a test.
func (r Record) where(test func(Entry) bool) Record {
	var kept Record
	for _, e := range r {
		if test(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (r Record) opinions() Record {
	return r.where(func(e Entry) bool { return e.Opinion != nil })
}

// After returns what [Question.After] is for a question that is asked on a lane now.
func (r Record) After(lane agentsmode.Lane) []ID {
	var ids []ID
	for _, e := range r {
		if e.isUnreadable() || e.Opinion != nil && e.Opinion.Lane == lane {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// askedAfter returns the opinions that were asked for when an entry was there already.
func (r Record) askedAfter(earlier Entry) Record {
	return r.where(func(e Entry) bool { return slices.Contains(e.Opinion.After, earlier.ID) })
}

// LastRequest returns the zero entry if there is none.
func (r Record) LastRequest() Entry {
	for _, e := range slices.Backward(r) {
		if e.Request != nil {
			return e
		}
	}
	return Entry{}
}

// Unreadable counts the entries that could not be read.
func (r Record) Unreadable() int { return len(r.where(Entry.isUnreadable)) }

// Unanswered reports whether the last review asked on a lane, and no answer to it is in the record.
func (r Record) Unanswered(lane agentsmode.Lane) bool {
	last := r.LastRequest()
	if last.Request == nil || !slices.Contains(last.Request.Asked, lane) {
		return false
	}
	answers := func(e Entry) bool { return e.Opinion.Lane == lane && e.Opinion.Request == last.ID }
	return !slices.ContainsFunc(r.opinions(), answers)
}

// NotIn returns the entries whose IDs another record lacks.
func (r Record) NotIn(other Record) Record {
	return r.where(func(e Entry) bool { return !slices.ContainsFunc(other, func(o Entry) bool { return o.ID == e.ID }) })
}
