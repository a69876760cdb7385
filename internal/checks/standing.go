package checks

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"slices"

	"netx/internal/db"
	"netx/internal/packed"
)

// A standing is all that a user knows after a run: what that run found, and what earlier ones found where it didn't
// look. It is stored whole, compressed, which costs far less than a database row for each finding.
type standing struct {
	Checks   []Heading
	Devices  []named
	Outcomes []byte  // for each device, that of each check, with fresh added if it is from this run
	Findings []entry // by device
}

const fresh = 0x80

type named struct {
	ID, Name string
	DataAt   db.Time // the oldest data that was judged
}

// The states of a finding.
const (
	New        = "new"
	Continuing = "continuing"
	Resolved   = "resolved"
)

type entry struct {
	Check, Device     int
	Subject, Evidence string
	Quoted, Resolved  bool
	New               bool    // the last run that saw it was the first
	Fresh             bool    // this run saw it, or saw it resolved
	First, Last       db.Time // when it was first seen, and last seen or resolved
}

func (e *entry) status() string {
	switch {
	case e.Resolved:
		return Resolved
	case e.New:
		return New
	}
	return Continuing
}

func (s *standing) outcome(device, check int) Outcome {
	if device < 0 || check < 0 {
		return NotRun
	}
	return Outcome(s.Outcomes[device*len(s.Checks)+check] &^ fresh)
}

// placesIn gives each of some items its place among others, or -1.
func placesIn[A, B any](items []A, keyOfItem func(A) string, others []B, keyOfOther func(B) string) []int {
	known := make(map[string]int, len(others))
	for i, other := range others {
		known[keyOfOther(other)] = i + 1
	}
	places := make([]int, len(items))
	for i, item := range items {
		places[i] = known[keyOfItem(item)] - 1
	}
	return places
}

func slugOf(h Heading) string { return h.Slug }
func idOf(d named) string     { return d.ID }

// after returns the standing that an evaluation leads to.
func (s *standing) after(e *evaluation) *standing {
	next := &standing{Devices: make([]named, len(e.fleet))}
	for _, c := range e.catalog.runnable() {
		next.Checks = append(next.Checks, c.Heading)
	}
	loaded := len(next.Checks)
	// While a file is broken, a check that is missing may be in it. Its findings stay, and its rule still counts.
	for old, now := range placesIn(s.Checks, slugOf, next.Checks, slugOf) {
		if now < 0 && len(e.catalog.Problems) > 0 {
			next.Checks = append(next.Checks, s.Checks[old])
		}
	}
	for i, d := range e.fleet {
		next.Devices[i] = named{ID: d.ID, Name: d.Name}
	}
	runSlug := func(c *runningCheck) string { return c.Slug }
	m := merger{next: next, at: e.at, places: map[findingKey]int{},
		ran: placesIn(next.Checks, slugOf, e.checks, runSlug), fromRun: placesIn(e.checks, runSlug, next.Checks, slugOf),
		fromOld: placesIn(s.Checks, slugOf, next.Checks, slugOf)}
	oldChecks, oldDevices := placesIn(next.Checks, slugOf, s.Checks, slugOf), placesIn(next.Devices, idOf, s.Devices, idOf)
	next.Outcomes, next.Findings = make([]byte, 0, len(next.Checks)*len(e.fleet)), make([]entry, 0, max(len(s.Findings), e.hits()))
	for d, v := range e.verdicts {
		if old := oldDevices[d]; old >= 0 && (v == nil || len(e.checks) < loaded) {
			next.Devices[d].DataAt = s.Devices[old].DataAt
		}
		if v != nil {
			next.Devices[d].DataAt = earlier(next.Devices[d].DataAt, v.oldest)
		}
		for c := range next.Checks {
			outcome := byte(s.outcome(oldDevices[d], oldChecks[c]))
			if c >= loaded {
				outcome = byte(Broken)
			} else if v != nil && m.ran[c] >= 0 {
				outcome = byte(v.outcomes[m.ran[c]]) | fresh
			}
			next.Outcomes = append(next.Outcomes, outcome)
		}
		m.merge(d, s.on(oldDevices[d]), v)
	}
	return next
}

func earlier(a, b db.Time) db.Time { return min(cmp.Or(a, b), cmp.Or(b, a)) }

func (e *evaluation) hits() (n int) {
	for _, v := range e.verdicts {
		if v != nil {
			n += len(v.hits)
		}
	}
	return n
}

// on returns a device's findings.
func (s *standing) on(device int) []entry {
	start := func(device int) int {
		i, _ := slices.BinarySearchFunc(s.Findings, device, func(e entry, d int) int { return e.Device - d })
		return i
	}
	return s.Findings[start(device):start(device+1)]
}

type findingKey struct {
	check   int
	subject string
}

type merger struct {
	next             *standing
	at               db.Time
	ran              []int // each check's place in the run
	fromRun, fromOld []int
	places           map[findingKey]int // of one device's hits among the findings, or undecided
}

const undecided = -1

// merge adds a device's findings. An old one is resolved only if the run looked at its very row and found it sound.
func (m *merger) merge(device int, old []entry, v *verdict) {
	clear(m.places)
	for _, h := range cmp.Or(v, &verdict{}).hits {
		key := findingKey{m.fromRun[h.check], h.subject}
		if at, seen := m.places[key]; seen && at != undecided {
			continue
		}
		if m.places[key] = undecided; !h.undecided {
			m.places[key] = len(m.next.Findings)
			m.next.Findings = append(m.next.Findings, entry{Check: key.check, Device: device, Subject: h.subject, Evidence: h.evidence,
				Quoted: h.quoted, New: true, Fresh: true, First: m.at, Last: m.at})
		}
	}
	for _, e := range old {
		if e.Check, e.Device, e.Fresh = m.fromOld[e.Check], device, false; e.Check < 0 {
			continue
		}
		switch at, seen := m.places[findingKey{e.Check, e.Subject}]; {
		case seen && at != undecided:
			if !e.Resolved {
				m.next.Findings[at].New, m.next.Findings[at].First = false, e.First
			}
			continue
		case e.Resolved && m.at.Sub(e.Last) > keepResolved:
			continue
		case !e.Resolved && !seen && v != nil && m.ran[e.Check] >= 0 && v.complete[m.ran[e.Check]]:
			e.Resolved, e.Fresh, e.Last = true, true, m.at
		}
		m.next.Findings = append(m.next.Findings, e)
	}
}

func pack(value any) ([]byte, error) {
	var text bytes.Buffer
	if err := gob.NewEncoder(&text).Encode(value); err != nil {
		return nil, err
	}
	return packed.Pack(text.Bytes()), nil
}

func unpack(content []byte, into any) error {
	text, err := packed.Unpack(content)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(text)).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("reading a stored run or baseline: %w", err)
	}
	return nil
}
