package record

import (
	"bytes"
	"cmp"
	"encoding/json"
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
			e = Entry{ID: ID(hashOf(string(data)))}
		}
		r = append(r, e)
	}
	return Merge(r)
}

func (e Entry) isSound() bool {
	if o := e.Opinion; o != nil && (o.Lane == "" || o.Part < 1 || o.Part > o.Parts) {
		return false
	}
	hasNoNotes := func(f Finding) bool { return len(f.Notes) == 0 }
	if e.Request != nil && slices.ContainsFunc(e.Request.Earlier, hasNoNotes) {
		return false
	}
	if slices.ContainsFunc(Record{e}.Disputes(), func(d Dispute) bool { return hasNoNotes(d.Finding) }) {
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

// After returns what [Question.After] is for an opinion that is asked for on a lane now.
func (r Record) After(lane agentsmode.Lane) []ID {
	return r.where(func(e Entry) bool { return e.isUnreadable() || e.Opinion != nil && e.Opinion.Lane == lane }).IDs()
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

// Unreadable returns the entries that could not be read.
func (r Record) Unreadable() Record { return r.where(Entry.isUnreadable) }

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

func (r Record) allIn(ids []ID) bool {
	return !slices.ContainsFunc(r, func(e Entry) bool { return !slices.Contains(ids, e.ID) })
}

// IDs lists those of all the entries.
func (r Record) IDs() []ID {
	var ids []ID
	for _, e := range r {
		ids = append(ids, e.ID)
	}
	return ids
}

// WasTold reports whether a reviewer who was told of a finding has answered.
func (r Record) WasTold(id string) bool {
	return slices.ContainsFunc(r.opinions(), func(e Entry) bool { return slices.Contains(e.Opinion.Told, id) })
}
