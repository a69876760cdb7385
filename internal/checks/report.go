package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
)

// Report is what one run found, or how things stand after a user's last. Its Run is zero if there has been none.
type Report struct {
	Run
	standing  *standing
	ofRun     bool
	newcomers []string  // devices that were added since
	awaited   []Heading // by each of those
}

// Finding is a check that failed on a device.
type Finding struct {
	*Heading
	ID                string // the same in all of a user's runs
	Device            string
	Subject, Evidence string
	Quoted            bool // Subject and Evidence may hold text of the configuration
	Status            string
	First, Last       db.Time // when it was first seen, and when last seen or resolved
	Unconfirmed       bool    // the last run didn't or couldn't look at it
}

// Filter chooses findings. With no Status it chooses the open ones.
type Filter struct {
	Severity, Category, Check, Status string
	Device                            string // its name or id
	Rules                             bool   // only those of some profile
	Offset, Limit                     int
}

// Found is a page of findings.
type Found struct {
	Total      int
	BySeverity [5]int // by Rank, of all that the filter chooses but for its Severity
	Findings   []Finding
}

func (r *Report) finding(e *entry) Finding {
	return Finding{Heading: &r.standing.Checks[e.Check], ID: r.id(e), Device: r.standing.Devices[e.Device].Name, Subject: e.Subject, Evidence: e.Evidence,
		Quoted: e.Quoted, Status: e.status(), First: e.First, Last: e.Last, Unconfirmed: !e.Fresh && !e.Resolved}
}

func (r *Report) id(e *entry) string {
	key := fmt.Sprint(r.UserID, "\n", r.standing.Checks[e.Check].Slug, "\n", r.standing.Devices[e.Device].ID, "\n", e.Subject)
	return fmt.Sprintf("f_%014x", xxhash.Sum64String(key)>>8)
}

// Findings returns a page: the most severe first, then the new, then by device.
func (r *Report) Findings(f Filter) Found {
	ranks := make([]int, len(r.standing.Checks))
	for c, h := range r.standing.Checks {
		if ranks[c] = Rank(h.Severity); !h.fits(f) {
			ranks[c] = -1
		}
	}
	var found Found
	var piles [2 * len(found.BySeverity)][]*entry
	for i := range r.standing.Findings {
		e := &r.standing.Findings[i]
		rank := ranks[e.Check]
		if rank < 0 || r.ofRun && !e.Fresh || f.Status == "" && e.Resolved || f.Status != "" && f.Status != e.status() ||
			!r.standing.Devices[e.Device].is(f.Device) {
			continue
		}
		if found.BySeverity[rank]++; f.Severity != "" && f.Severity != Severities[rank] {
			continue
		}
		pile := 2 * rank
		if e.New {
			pile++
		}
		piles[pile] = append(piles[pile], e)
	}
	for _, pile := range slices.Backward(piles[:]) {
		for _, e := range pile {
			if found.Total++; found.Total > f.Offset && len(found.Findings) < f.Limit {
				found.Findings = append(found.Findings, r.finding(e))
			}
		}
	}
	return found
}

func (h *Heading) fits(f Filter) bool {
	_, rule := h.Controls[strings.ToUpper(f.Check)]
	return (!f.Rules || len(h.Controls) > 0) && (f.Category == "" || strings.EqualFold(f.Category, h.Category)) && (f.Check == "" || rule || strings.EqualFold(f.Check, h.Slug))
}

func (d named) is(name string) bool {
	return name == "" || d.ID == name || strings.EqualFold(d.Name, name)
}

// Verify refuses a filter whose device, category or check no run knows, so that a slip doesn't read as no findings.
func (r *Report) Verify(f Filter) error {
	if r.ID != "" && !slices.ContainsFunc(r.standing.Devices, func(d named) bool { return d.is(f.Device) }) {
		return fault.NotFound("device_not_checked", "Your runs know no device %q.", clip.Brief(f.Device)).Hint("Give its whole name, or run the checks again if it is new.")
	}
	if r.ID == "" || slices.ContainsFunc(r.standing.Checks, func(h Heading) bool { return h.fits(f) }) {
		return nil
	}
	return fault.NotFound("script_not_found", "No check fits %q.", clip.Brief(strings.TrimSpace(f.Category+" "+f.Check))).
		Hint("list_scripts gives the slugs. The categories are: %s.", strings.Join(r.Categories(), ", "))
}

// Categories lists those of the checks.
func (r *Report) Categories() (categories []string) {
	for _, h := range r.standing.Checks {
		categories = append(categories, h.Category)
	}
	slices.Sort(categories)
	return slices.Compact(categories)
}

// Finding returns one by its id, whether it is open or was resolved lately.
func (r *Report) Finding(id string) (Finding, error) {
	for i := range r.standing.Findings {
		if e := &r.standing.Findings[i]; r.id(e) == id {
			return r.finding(e), nil
		}
	}
	return Finding{}, fault.NotFound("finding_not_found", "You have no finding %q.", clip.Brief(id)).Hint("query_findings gives the ids.")
}

// Gap is what is unchecked for one reason.
type Gap struct {
	Reason          Outcome
	Count           int // of checks on devices
	Devices, Checks []string
}

// Each visits what came of each check on each device that the report and the filter cover, device by device.
func (r *Report) Each(f Filter, visit func(device string, check *Heading, o Outcome)) {
	s := r.standing
	var chosen []int
	for c := range s.Checks {
		if h := &s.Checks[c]; h.fits(f) && (f.Severity == "" || f.Severity == h.Severity) {
			chosen = append(chosen, c)
		}
	}
	for d, device := range s.Devices {
		if !device.is(f.Device) {
			continue
		}
		for _, c := range chosen {
			if cell := s.Outcomes[d*len(s.Checks)+c]; !r.ofRun || cell&fresh != 0 {
				visit(device.Name, &s.Checks[c], Outcome(cell&^fresh))
			}
		}
	}
}

// Gaps returns what is unchecked among that which a filter chooses.
func (r *Report) Gaps(f Filter) []Gap {
	var gaps [outcomeCount]Gap
	var seen [outcomeCount]map[*Heading]bool
	if f.Device == "" || r.ID == "" {
		gaps[NotRun].Devices = slices.Clone(r.newcomers)
		for _, h := range r.awaited {
			if h.fits(f) {
				gaps[NotRun].Count += len(r.newcomers)
			}
		}
	}
	r.Each(f, func(device string, check *Heading, o Outcome) {
		if !o.Unchecked() {
			return
		}
		g := &gaps[o]
		if g.Reason, g.Count = o, g.Count+1; len(g.Devices) == 0 || g.Devices[len(g.Devices)-1] != device {
			g.Devices = append(g.Devices, device)
		}
		if seen[o] == nil {
			seen[o] = map[*Heading]bool{}
		}
		if !seen[o][check] {
			seen[o][check], g.Checks = true, append(g.Checks, check.Slug)
		}
	})
	return slices.DeleteFunc(gaps[:], func(g Gap) bool { return g.Count == 0 })
}

// DataAt is when the oldest data behind the report was collected.
func (r *Report) DataAt() (oldest db.Time) {
	width := len(r.standing.Checks)
	for i, d := range r.standing.Devices {
		if !r.ofRun || slices.ContainsFunc(r.standing.Outcomes[i*width:(i+1)*width], func(cell byte) bool { return cell&fresh != 0 }) {
			oldest = earlier(oldest, d.DataAt)
		}
	}
	return oldest
}

func (r *Report) count(into *Summary) {
	var t Tally
	for _, cell := range r.standing.Outcomes {
		if cell&fresh != 0 {
			t.add(Outcome(cell&^fresh), 1)
		}
	}
	into.Passed, into.Unchecked = t.Passed, t.Unchecked
	for i := range r.standing.Findings {
		switch e := &r.standing.Findings[i]; {
		case !e.Fresh:
		case e.Resolved:
			into.Resolved++
		case e.New:
			into.New++
		default:
			into.Continuing++
		}
	}
}
