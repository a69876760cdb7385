package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"netx/i18n"
	"netx/tools/ops"
)

// AlarmCommands are commands.
type AlarmCommands struct {
	Alarms struct {
		List   listAlarms  `cmd:"" default:"withargs" help:"List alarms, gravest first, or export them."`
		Ack    ackAlarms   `cmd:"" help:"Acknowledge alarms, until their severity rises or they clear."`
		Unack  unackAlarms `cmd:"" help:"Take an acknowledgement back."`
		Clear  clearAlarms `cmd:"" help:"Clear alarms whose clear was lost."`
		Events listEvents  `cmd:"" help:"List the messages that raised no alarm, newest first."`
		Feeds  listFeeds   `cmd:"" help:"Show the health of each alarm source."`
	} `cmd:"" help:"List, export and acknowledge alarms. 'netx alarms list --help' gives the filters."`
}

// AlarmImports are commands of `netx import`.
type AlarmImports struct {
	Alarms importAlarms `cmd:"" help:"Import alarms from a CSV or XLSX file, such as an NMS's export."`
	Nes    importNEs    `cmd:"" help:"Import an NMS's inventory from a CSV or XLSX file."`
}

type importAlarms struct {
	FileArgument `embed:""`
	Timezone     string `placeholder:"ZONE" help:"The zone of times that name none, such as Asia/Shanghai (this machine's)."`
	DateOrder    string `placeholder:"dmy|mdy" help:"How to read 01/02/2026, if no date in the file shows it."`
	Replace      bool   `help:"Also clear the imported alarms that this file lacks."`
}

func (c *importAlarms) Run(e *Env) error {
	file, err := c.Read()
	if err != nil {
		return err
	}
	return e.Do("importAlarms", ops.AlarmFile{File: file, Timezone: c.Timezone, DateOrder: c.DateOrder, Replace: c.Replace})
}

type importNEs struct {
	FileArgument `embed:""`
	Replace      bool `help:"Also remove the imported network elements that this file lacks."`
}

func (c *importNEs) Run(e *Env) error {
	file, err := c.Read()
	if err != nil {
		return err
	}
	return e.Do("importNes", ops.AlarmFile{File: file, Replace: c.Replace})
}

// AlarmFlags choose alarms.
type AlarmFlags struct {
	Severity string `help:"A comma list, such as critical,major."`
	Kind     string `help:"A comma list, such as link,bgp."`
	Device   string `help:"One device's name, address or id, managed or not."`
	Selector string `help:"Managed devices, such as 'core-*,area=north'."`
	Port     string `help:"A port, in any spelling."`
	Keyword  string `help:"Text in the alarm, or in its device's names."`
	Acked    *bool  `negatable:"unacked" help:"Only those that are acknowledged, or that aren't."`
	Since    string `placeholder:"TIME" help:"Last seen from then on, such as 2h or 2026-03-01."`
	Until    string `placeholder:"TIME" help:"Last seen until then."`
}

func (f AlarmFlags) filter() ops.AlarmFilter {
	return ops.AlarmFilter{Severity: f.Severity, Kind: f.Kind, NeID: f.Device, Selector: f.Selector, Port: f.Port, Keyword: f.Keyword,
		Acknowledged: f.Acked, TimeFrom: f.Since, TimeTo: f.Until}
}

// warnOfFeeds tells a person how far to rely on what was shown.
func warnOfFeeds(e *Env, h ops.Health) {
	for _, f := range h.Feeds {
		if f.Detail != "" {
			fmt.Fprintln(os.Stderr, Printable(f.Name+": "+f.Detail))
		} else {
			fmt.Fprintln(os.Stderr, e.T(i18n.M("%s: live, last heard at %s.", f.Name, f.LastHeard)))
		}
	}
	if h.Warning != "" {
		fmt.Fprintln(os.Stderr, Printable(h.Warning))
	}
}

type listAlarms struct {
	Devices    string `arg:"" optional:"" help:"One device, or a selector."`
	AlarmFlags `embed:""`
	Cleared    bool `help:"The history of cleared alarms, newest first."`
	CSV        bool `name:"csv" help:"Write all that fit as CSV, which 'netx import alarms' reads."`
	Limit      int  `default:"100" help:"Rows on a page, up to 500."`
	Page       int  `default:"1" help:"The page."`
}

func (c *listAlarms) Run(e *Env) error {
	if strings.ContainsAny(c.Devices, "*?,=!") {
		c.Selector = strings.Trim(c.Devices+","+c.Selector, ",")
	} else {
		c.Device = cmp.Or(c.Devices, c.Device)
	}
	in := ops.AlarmList{OrderBy: "perceived_severity", AlarmQuery: ops.AlarmQuery{AlarmFilter: c.filter(), Paging: ops.Paging{Page: c.Page, PageSize: &c.Limit}}}
	if c.Cleared {
		in.IsCleared, in.OrderBy = "true", "cleared_at"
	}
	if c.CSV {
		return exportAlarms(e, in.AlarmFilter)
	} else if e.JSON {
		return e.Do("queryNmsAlarms", in)
	}
	result, err := e.Call("queryNmsAlarms", in)
	if err != nil {
		return err
	}
	page := result.Value.(ops.AlarmPage[ops.AlarmItem])
	rows := [][]string{{"NUMBER", "SEVERITY", "DEVICE", "KIND", "OBJECT", "RAISED", "COUNT", "MARKS", "CAUSE"}}
	if c.Cleared {
		rows[0][0] = "CLEARED"
	}
	for _, a := range page.Items {
		rows = append(rows, []string{cmp.Or(a.ClearedAt.String(), strconv.FormatInt(a.Number, 10)), a.Severity.String(), cmp.Or(a.HostName, a.UserLabel, a.NEID), string(a.Kind),
			runewidth.Truncate(a.Object, 30, "…"), a.TimeCreated.String(), strconv.Itoa(a.Count), alarmMarks(a), runewidth.Truncate(cmp.Or(a.Cause, a.EventType), 70, "…")})
	}
	if len(page.Items) > 0 {
		err = e.Table(rows)
	}
	if len(page.Items) < page.Total {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("%d of %d alarms. --page shows more, and --csv all.", len(page.Items), page.Total)))
	} else if page.Total == 0 {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("No rows.")))
	}
	warnOfFeeds(e, page.Health)
	return err
}

func alarmMarks(a ops.AlarmItem) string {
	var marks []string
	if a.AckedBy != "" {
		marks = append(marks, "ack:"+a.AckedBy)
	}
	if a.Flapping {
		marks = append(marks, "flapping")
	}
	if a.Expected {
		marks = append(marks, "expected")
	}
	return strings.Join(marks, ",")
}

func exportAlarms(e *Env, filter ops.AlarmFilter) error {
	for in := (ops.AlarmExport{AlarmFilter: filter}); ; {
		result, err := e.Call("exportAlarms", in)
		if err != nil {
			return err
		}
		part := result.Value.(ops.ExportPart)
		if _, err := io.WriteString(e.Out, Printable(string(part.CSV))); err != nil {
			return err
		}
		if in.After = part.After; in.After == 0 {
			warnOfFeeds(e, part.Health)
			return nil
		}
	}
}

// ChosenAlarms is the current alarms that a command changes.
type ChosenAlarms struct {
	Alarms     []string `arg:"" optional:"" sep:"none" help:"Their numbers or keys."`
	All        bool     `help:"All that fit the filters."`
	AlarmFlags `embed:""`
}

func (c ChosenAlarms) choice(note string) ops.AlarmChoice {
	return ops.AlarmChoice{AlarmFilter: c.filter(), Alarms: c.Alarms, All: c.All, Note: note}
}

type ackAlarms struct {
	ChosenAlarms `embed:""`
	Note         string `help:"What others should know."`
}

func (c *ackAlarms) Run(e *Env) error { return e.Do("acknowledgeAlarms", c.choice(c.Note)) }

type unackAlarms struct {
	ChosenAlarms `embed:""`
}

func (c *unackAlarms) Run(e *Env) error { return e.Do("unacknowledgeAlarms", c.choice("")) }

type clearAlarms struct {
	ChosenAlarms `embed:""`
}

func (c *clearAlarms) Run(e *Env) error { return e.Do("clearAlarms", c.choice("")) }

type listEvents struct {
	Selector string `help:"Managed devices, such as 'core-*,area=north'."`
	TimeFrom string `name:"since" placeholder:"TIME" help:"From then on, such as 2h or 2026-03-01."`
	TimeTo   string `name:"until" placeholder:"TIME" help:"Until then."`
	Limit    int    `default:"100" help:"Rows to show, up to 10,000."`
}

func (c *listEvents) Run(e *Env) error {
	result, err := e.Call("listAlarmEvents", ops.EventQuery(*c))
	if err != nil {
		return err
	}
	events := result.Value.(ops.Events)
	if err := e.Show(events, "at", "host_name", "severity", "event_type", "cause"); err != nil || e.JSON {
		return err
	}
	if events.Truncated {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("There are older events. Raise --limit, or give --until.")))
	}
	warnOfFeeds(e, events.Health)
	return nil
}

type listFeeds struct {
	Forget string `placeholder:"FEED" help:"Stop listing a feed that was turned off on purpose. Its alarms stay."`
}

func (c *listFeeds) Run(e *Env) error {
	if c.Forget != "" {
		return e.Do("forgetAlarmFeed", ops.FeedName{Feed: c.Forget})
	} else if e.JSON {
		return e.Do("listAlarmFeeds", struct{}{})
	}
	result, err := e.Call("listAlarmFeeds", struct{}{})
	if err != nil {
		return err
	}
	list := result.Value.(ops.FeedList)
	if err = e.Show(list.Feeds); err == nil && len(list.UnknownSenders) > 0 {
		fmt.Fprintln(e.Out, "\n"+e.T(i18n.M("These senders are not in the inventory:")))
		err = e.Show(list.UnknownSenders)
	}
	warnOfFeeds(e, ops.Health{Warning: list.Warning})
	return err
}
