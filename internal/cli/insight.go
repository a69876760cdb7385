package cli

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/insight"
	answers "netx/tools/insight"
)

// InsightCommands are commands.
type InsightCommands struct {
	Causes   causesCommand   `cmd:"" help:"Fold the alarms into incidents, the likeliest cause first."`
	Impact   impactCommand   `cmd:"" help:"Say what taking devices or links down would do, or list the single points of failure."`
	Timeline timelineCommand `cmd:"" help:"List what happened on some devices, newest first."`
	Locate   locateCommand   `cmd:"" help:"Find an IP address, a prefix or a MAC address."`
	Trace    traceCommand    `cmd:"" help:"Follow the collected routes to an address."`
	Shift    shiftCommand    `cmd:"" help:"Write the handover: what is open, broke, recovered and changed."`
}

// report is an answer for a person: its conclusion, its tables and paragraphs, and what it doesn't cover.
type report struct {
	*Env
	err error
}

// answer runs a tool and prints its JSON or, for a person, lets show print it.
func answer[Out any](e *Env, tool string, in any, show func(*report, Out)) error {
	if e.JSON {
		return e.Do(tool, in)
	}
	result, err := e.Call(tool, in)
	if err != nil {
		return err
	}
	r := &report{Env: e}
	show(r, result.Value.(Out))
	return r.err
}

func (r *report) line(indent int, text string) {
	_, err := fmt.Fprintln(r.Out, strings.Repeat(" ", indent)+strings.ReplaceAll(Printable(text), "\n", " "))
	r.err = cmp.Or(r.err, err)
}

func (r *report) heading(title i18n.Msg, count int) {
	r.line(0, "")
	r.line(0, r.T(title)+": "+strconv.Itoa(count))
}

// table prints items under the JSON paths of their columns, unless there are none.
func (r *report) table(items any, count int, columns ...string) {
	if count > 0 {
		r.err = cmp.Or(r.err, r.Show(items, columns...))
	}
}

func (r *report) notes(notes []string, more ...string) {
	for _, note := range append(notes, more...) {
		if note != "" {
			fmt.Fprintln(os.Stderr, Printable(note))
		}
	}
}

func (r *report) entries(entries []insight.Entry) {
	rows := [][]string{{"AT", "TYPE", "DEVICE", "KIND", "WHAT"}}
	for _, e := range entries {
		if e.Count > 1 {
			e.Text += fmt.Sprintf(" (×%d)", e.Count)
		}
		if e.After != 0 {
			e.Text += " (" + r.T(i18n.M("found by a collection; the one before was at")) + " " + e.After.String() + ")"
		}
		rows = append(rows, []string{e.At.String(), string(e.Type), e.Device, e.Kind, e.Text})
		for _, detail := range e.Details {
			rows = append(rows, []string{"", "", "", "", detail})
		}
	}
	if len(entries) > 0 {
		r.err = cmp.Or(r.err, r.Table(rows))
	}
}

type causesCommand struct {
	Selector string `arg:"" default:"*" help:"Names, globs and key=value terms (all)."`
	Since    string `placeholder:"TIME" help:"Only incidents that began then or later, such as 2h."`
	At       string `placeholder:"TIME" help:"As the alarms stood then."`
	Limit    int    `default:"10" help:"Incidents to show."`
	Offset   int    `help:"Items to skip."`
}

func (c *causesCommand) Run(e *Env) error {
	in := answers.CausesInput{Chosen: answers.Chosen{Selector: c.Selector}, Since: c.Since, At: c.At, Limit: c.Limit, Offset: c.Offset}
	return answer(e, "findRootCauses", in, func(r *report, out answers.Causes) {
		r.line(0, out.Conclusion)
		for i, in := range out.Incidents {
			r.line(0, "")
			r.line(0, fmt.Sprintf("%d. %s", c.Offset+i+1, in.Summary))
			r.line(3, r.T(i18n.M("Since %s. Confidence: %s. Alarms: %d. Devices cut off: %d.", in.Since, in.Confidence, in.AlarmCount, in.CutOffCount)))
			for _, evidence := range in.Evidence {
				r.line(3, "- "+evidence)
			}
			r.line(3, in.Advice)
			for _, command := range in.Commands {
				r.line(5, command.Device+"> "+command.Command)
			}
		}
		r.notes(out.Unknown, out.Next)
	})
}

type impactCommand struct {
	Devices []string `arg:"" optional:"" help:"Devices to take out."`
	Link    []string `sep:"none" placeholder:"DEVICE:PORT|A,B" help:"A link to take out, by one end or by both devices. May be repeated."`
	Limit   int      `default:"100" help:"Items to show in each list."`
	Offset  int      `help:"Items to skip."`
}

func (c *impactCommand) Run(e *Env) error {
	in := answers.ImpactInput{Limit: c.Limit, Offset: c.Offset}
	for _, list := range c.Devices {
		in.Devices = append(in.Devices, strings.Split(list, ",")...)
	}
	for _, link := range c.Link {
		in.Links = append(in.Links, answers.Link(link))
	}
	return answer(e, "assessImpact", in, func(r *report, out answers.Impact) {
		r.line(0, out.Conclusion)
		r.table(out.Weaknesses, len(out.Weaknesses), "isolated_count", "device", "link")
		list := func(title i18n.Msg, count int, names []string) {
			if count > 0 {
				r.heading(title, count)
				r.line(2, strings.Join(names, ", "))
			}
		}
		list(i18n.M("Would be cut off"), out.IsolatedCount, out.Isolated)
		list(i18n.M("Would lose redundancy"), out.ExposedCount, out.Exposed)
		list(i18n.M("Already down"), out.DownCount, out.Down)
		list(i18n.M("Already cut off"), out.StrandedCount, out.Stranded)
		if riders := out.RiderCount(); riders > 0 {
			r.heading(i18n.M("Sessions and services on it"), riders)
			r.table(append(out.Services, out.Sessions...), riders, "device", "kind", "name", "port")
		}
		if r.notes(out.Unknown, out.Next); out.Coverage != nil {
			r.notes(nil, out.Coverage.Warning)
		}
	})
}

type timelineCommand struct {
	Selector string   `arg:"" default:"*" help:"Names, globs and key=value terms (all)."`
	Since    string   `default:"24h" placeholder:"TIME" help:"From then on, such as 2h or 2026-03-01."`
	Until    string   `placeholder:"TIME" help:"Until then."`
	Types    []string `placeholder:"TYPE" help:"Only these: alarm, clear, event, config, state, cutover, command."`
	Limit    int      `default:"100" help:"Items to show."`
	Offset   int      `help:"Items to skip."`
}

func (c *timelineCommand) Run(e *Env) error {
	in := answers.TimelineInput{Chosen: answers.Chosen{Selector: c.Selector}, From: c.Since, To: c.Until, Types: c.Types, Paging: answers.Paging{Limit: c.Limit, Offset: c.Offset}}
	return answer(e, "getTimeline", in, func(r *report, out answers.Timeline) {
		r.line(0, out.Conclusion)
		r.entries(out.Entries)
		r.notes(out.Unknown, out.Next)
	})
}

type locateCommand struct {
	Address string `arg:"" help:"An IP address, a prefix, or a MAC address in any spelling."`
	VRF     string `name:"vrf" help:"Only this VRF."`
	Limit   int    `default:"100" help:"Items to show."`
	Offset  int    `help:"Items to skip."`
}

func (c *locateCommand) Run(e *Env) error {
	return answer(e, "locateAddress", answers.LocateInput{Address: c.Address, VRF: c.VRF, Paging: answers.Paging{Limit: c.Limit, Offset: c.Offset}}, func(r *report, out answers.Whereabouts) {
		r.line(0, out.Conclusion)
		r.table(out.Locations, len(out.Locations))
		r.notes(out.Unknown, out.Coverage.Warning, out.Next)
	})
}

type traceCommand struct {
	From string `arg:"" help:"A device, or a host's address."`
	To   string `arg:"" help:"An IP address, or a device."`
	VRF  string `name:"vrf" help:"The VRF to start in."`
}

func (c *traceCommand) Run(e *Env) error {
	return answer(e, "tracePath", answers.TraceInput{From: c.From, To: c.To, VRF: c.VRF, Paging: answers.Paging{Limit: 2 * insight.MaxHops}}, func(r *report, out answers.Trace) {
		r.line(0, out.Conclusion)
		rows := [][]string{{"DEVICE", "VRF", "PREFIX", "PROTOCOL", "PORT", "NEXT HOP", "THEN"}}
		for _, h := range out.Hops {
			for _, o := range h.Out {
				rows = append(rows, []string{h.Device, h.VRF, h.Prefix, h.Protocol, o.Port, o.NextHop, o.Device})
			}
			for _, end := range h.Ends {
				rows = append(rows, []string{h.Device, h.VRF, "", "", "", "", end.Reason})
			}
		}
		r.err = cmp.Or(r.err, r.Table(rows))
		r.notes(out.Unknown)
	})
}

type shiftCommand struct {
	Selector string `arg:"" default:"*" help:"Names, globs and key=value terms (all)."`
	Since    string `default:"12h" placeholder:"TIME" help:"When the shift began."`
	Limit    int    `default:"50" help:"Items to show in each list."`
}

func (c *shiftCommand) Run(e *Env) error {
	in := answers.ShiftInput{Chosen: answers.Chosen{Selector: c.Selector}, Since: c.Since, Limit: c.Limit}
	return answer(e, "getShiftReport", in, func(r *report, out answers.Shift) {
		r.line(0, out.Conclusion)
		issues := func(title i18n.Msg, list insight.Some[insight.Issue]) {
			r.heading(title, list.Count)
			r.table(list.Items, list.Count, "since", "recovered_at", "severity", "alarm_count", "summary")
		}
		issues(i18n.M("Still open"), out.Open)
		issues(i18n.M("Broke"), out.Broke)
		issues(i18n.M("Recovered"), out.Recovered)
		r.heading(i18n.M("Changes"), out.Changed.Count)
		r.entries(out.Changed.Items)
		r.heading(i18n.M("Other open alarms"), out.Slight.Count)
		r.entries(out.Slight.Items)
		r.notes(out.Unknown, out.Next)
	})
}
