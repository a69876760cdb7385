package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/fault"
	"netx/tools"
	"netx/tools/bizmonitor"
)

// CutoverCommands are commands.
type CutoverCommands struct {
	Cutover struct {
		Create    cutoverCreate    `cmd:"" help:"Plan a move between devices, or a maintenance in which nothing should change."`
		Capture   cutoverCapture   `cmd:"" help:"Capture the devices before or after the work. The exit status is 0 if every table was read, whatever the verdict."`
		Report    cutoverReport    `cmd:"" help:"Give the verdict. The exit status is 0 only if the work is accepted."`
		List      cutoverList      `cmd:"" help:"List the cutovers, newest first."`
		Preflight cutoverPreflight `cmd:"" help:"Check the port map against the baselines."`
		Wave      struct {
			Add    waveAdd    `cmd:"" help:"Plan a wave, or change one that hasn't started."`
			Start  waveStart  `cmd:"" help:"Start a wave. A running server samples it."`
			Finish waveFinish `cmd:"" help:"Capture the devices, and judge the wave for acceptance."`
			List   waveList   `cmd:"" help:"List the waves."`
		} `cmd:"" help:"Move the ports a few at a time."`
		Evaluate cutoverEvaluate `cmd:"" help:"Judge the open wave again, from the captures at hand."`
		Waive    cutoverWaive    `cmd:"" help:"Let the open wave be accepted without some data."`
		Tickets  cutoverTickets  `cmd:"" help:"List the red tickets."`
		Resolve  cutoverResolve  `cmd:"" help:"Resolve a ticket, or all that a later acceptance saw well."`
		Captures cutoverCaptures `cmd:"" help:"List the captures."`
		Baseline cutoverBaseline `cmd:"" help:"Make a capture its device's baseline."`
		Set      cutoverSet      `cmd:"" help:"Change the port map, the template or the sampling."`
		Template cutoverTemplate `cmd:"" help:"Print a cutover's template, or the built-in one, as YAML."`
		PortMap  cutoverPortMap  `cmd:"" help:"Print a cutover's port map as CSV."`
		Delete   cutoverDelete   `cmd:"" help:"Delete a cutover with its captures and verdicts."`
	} `cmd:"" help:"Check whether a cutover or a maintenance worked."`
}

// CutoverName is the argument of every command on a cutover.
type CutoverName struct {
	Name string `arg:"" help:"The cutover's name."`
}

func (c CutoverName) named() bizmonitor.Named { return bizmonitor.Named(c) }

// CutoverFlags are what can be set on a cutover.
type CutoverFlags struct {
	PortMap  string   `placeholder:"FILE" help:"CSV or XLSX with before_if and after_if, and before_device and after_device if there are several."`
	Encoding string   `help:"The CSV file's encoding, such as gbk, if it isn't Unicode."`
	Template string   `placeholder:"FILE" help:"YAML that says what to compare, and the tolerances."`
	Note     *string  `help:"What the work is."`
	Every    *int     `group:"Sampling of an active wave" placeholder:"SECONDS" help:"From 60 (the default) to 3600, or 0 to pause."`
	Metrics  []string `group:"Sampling of an active wave" placeholder:"METRIC" help:"Only these, or all."`
	Interval []string `group:"Sampling of an active wave" placeholder:"METRIC=SECONDS" help:"Another interval for one metric."`
	From     *string  `group:"Sampling of an active wave" placeholder:"TIME" help:"Not before this (the wave's start)."`
	To       *string  `group:"Sampling of an active wave" placeholder:"TIME" help:"Not after this (12 hours on)."`
}

func (f CutoverFlags) settings() (bizmonitor.Settings, error) {
	s := bizmonitor.Settings{Note: f.Note, Encoding: f.Encoding, Every: f.Every, Metrics: f.Metrics, Intervals: f.Interval, From: f.From, To: f.To}
	for into, path := range map[*[]byte]string{&s.PortMap: f.PortMap, &s.Template: f.Template} {
		if path != "" {
			file, err := FileArgument{File: path}.Read()
			if *into = file.Content; err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// showProject runs an operation that answers with its cutover.
func showProject(e *Env, operation string, in any) error {
	result, err := e.Call(operation, in)
	if err != nil {
		return err
	}
	if e.JSON {
		return e.Show(result.Value)
	}
	return e.Show([]any{result.Value}, projectColumns...)
}

var projectColumns = []string{"name", "status", "verdict", "old_ne", "new_ne", "updated_at"}

type cutoverCreate struct {
	CutoverName
	Before string `required:"" placeholder:"SELECTOR" help:"The devices that have the services now."`
	After  string `placeholder:"SELECTOR" help:"The devices that will have them (the same)."`
	CutoverFlags
}

func (c *cutoverCreate) Run(e *Env) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	return showProject(e, "createCutover", bizmonitor.CreateInput{Named: c.named(), Before: c.Before, After: c.After, Settings: settings})
}

type cutoverSet struct {
	CutoverName
	CutoverFlags
}

func (c *cutoverSet) Run(e *Env) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	return showProject(e, "updateCutover", bizmonitor.UpdateInput{Named: c.named(), Settings: settings})
}

type cutoverCapture struct {
	CutoverName
	Phase string   `arg:"" enum:"before,after" help:"before or after."`
	Log   []string `sep:"none" placeholder:"DEVICE=FILE" help:"Read a saved terminal session instead of logging in. A file named after its device needs no DEVICE=."`
	Again bool     `help:"Replace the baseline although the work has begun."`
}

var captureColumns = []string{"id", "ne_name", "alias", "status", "row_count", "ended_at", "message"}

func (c *cutoverCapture) Run(e *Env) error {
	in := bizmonitor.LogsInput{CaptureInput: bizmonitor.CaptureInput{Named: c.named(), Phase: cutover.Phase(c.Phase), Again: c.Again}}
	for _, log := range c.Log {
		device, path, named := strings.Cut(log, "=")
		if !named {
			device, path = strings.TrimSuffix(filepath.Base(log), filepath.Ext(log)), log
		}
		in.Logs = append(in.Logs, bizmonitor.LogFile{Device: device, Path: path})
	}
	var err error
	if in.Logs != nil {
		err = e.Do("importCutoverLogs", in, captureColumns...)
	} else {
		err = e.Do(cutover.CaptureTool, in.CaptureInput, captureColumns...)
	}
	if in.Phase == cutover.After && !e.JSON && (err == nil || fault.Is(err, "collection_incomplete")) { // a column of "success" reads like a pass
		fmt.Fprintln(e.Out)
		err = cmp.Or(showBoard(e, c.named()), err)
	}
	return err
}

type cutoverEvaluate struct{ CutoverName }

func (c *cutoverEvaluate) Run(e *Env) error {
	return changeAndReport(e, "evaluateCutover", c.named(), c.named())
}

type cutoverWaive struct {
	CutoverName
	Device string `help:"The device whose data may be missing."`
	Metric string `help:"The metrics that may be missing, with commas between them."`
	Reason string `required:"" help:"Why, for the record."`
}

func (c *cutoverWaive) Run(e *Env) error {
	return changeAndReport(e, "waiveCutover", c.named(), bizmonitor.WaiveInput{Named: c.named(), Device: c.Device, Metric: c.Metric, Reason: c.Reason})
}

// ListFlags page a list.
type ListFlags struct {
	Limit  int `default:"100" help:"Items to give, up to 500."`
	Offset int `help:"Items to skip."`
}

// showList shows one list of a tool's answer, and says on standard error if there is more.
func showList[Out any](e *Env, tool string, in any, pick func(Out) (items any, shown, total int), columns ...string) error {
	result, err := e.Call(tool, in)
	if err != nil {
		return err
	}
	items, shown, total := pick(result.Value.(Out))
	if shown < total {
		defer fmt.Fprintln(os.Stderr, e.T(i18n.M("These are %d of %d. --offset gives others.", shown, total)))
	}
	return e.Show(items, columns...)
}

type cutoverList struct{ ListFlags }

func (c *cutoverList) Run(e *Env) error {
	return showList(e, "listBizMonitors", bizmonitor.MonitorsInput{Kind: "projects", Paging: bizmonitor.Paging(c.ListFlags)},
		func(m bizmonitor.Monitors) (any, int, int) { return m.Projects, len(m.Projects), m.Counts.Projects }, projectColumns...)
}

type cutoverCaptures struct {
	CutoverName
	ListFlags
}

func (c *cutoverCaptures) Run(e *Env) error {
	return showList(e, "listBizMonitorBatches", bizmonitor.BatchesInput{Kind: "collect", ProjectID: c.Name, Paging: bizmonitor.Paging(c.ListFlags)},
		func(b bizmonitor.Batches) (any, int, int) { return b.Captures, len(b.Captures), b.Counts.Captures }, append(captureColumns, "is_baseline")...)
}

type cutoverTickets struct {
	CutoverName
	Status string `help:"Only those that are open, carried or resolved."`
	ListFlags
}

func (c *cutoverTickets) Run(e *Env) error {
	return showList(e, "listBizMonitorReds", bizmonitor.RedsInput{ProjectID: c.Name, Status: cutover.Status(c.Status), Paging: bizmonitor.Paging(c.ListFlags)},
		func(r bizmonitor.Reds) (any, int, int) { return r.Items, len(r.Items), r.Total }, "id", "status", "resolvable", "verdict", "metric_id", "device", "old_key", "what", "note")
}

type cutoverResolve struct {
	CutoverName
	Ticket string `arg:"" optional:"" help:"The ticket's id (all that are resolvable)."`
	Note   string `help:"What was done."`
}

func (c *cutoverResolve) Run(e *Env) error {
	return e.Do("resolveCutoverTickets", bizmonitor.ResolveInput{Named: c.named(), Ticket: c.Ticket, Note: c.Note})
}

type cutoverBaseline struct {
	Capture string `arg:"" help:"An id from netx cutover captures."`
}

func (c *cutoverBaseline) Run(e *Env) error {
	return e.Do("setCutoverBaseline", bizmonitor.BaselineInput{BatchID: c.Capture})
}

type cutoverDelete struct{ CutoverName }

func (c *cutoverDelete) Run(e *Env) error { return e.Do("deleteCutover", c.named()) }

type cutoverPreflight struct{ CutoverName }

func (c *cutoverPreflight) Run(e *Env) error {
	result, err := e.Call("preflightCutover", c.named())
	p, ok := result.Value.(bizmonitor.Preflight)
	if !ok {
		return err
	} else if e.JSON {
		return cmp.Or(e.Show(p), err)
	}
	rows := [][]string{{"DEVICE", "PORT", "MAPPED", "SERVICES"}}
	for _, port := range p.Ports {
		var services []string
		for _, metric := range slices.Sorted(maps.Keys(port.Services)) {
			services = append(services, fmt.Sprint(port.Services[metric], " ", metric))
		}
		rows = append(rows, []string{port.Device, port.Port, fmt.Sprint(port.Mapped), strings.Join(services, ", ")})
	}
	if len(p.Ports) > 0 {
		err = cmp.Or(e.Table(rows), err)
	}
	for _, line := range slices.Concat(p.Warnings, p.Problems) {
		fmt.Fprintln(e.Out, Printable(line))
	}
	if p.Ready {
		fmt.Fprintln(e.Out, e.T(i18n.M("The baselines are complete, and the plan fits them.")))
	}
	return err
}

func exportCutover(e *Env, name, what string) error {
	result, err := e.Call("exportCutover", bizmonitor.ExportInput{Named: bizmonitor.Named{Name: name}, What: what})
	if err == nil {
		_, err = io.WriteString(e.Out, string(result.Value.(tools.Text)))
	}
	return err
}

type cutoverTemplate struct {
	Name string `arg:"" optional:"" help:"The cutover's name."`
}

func (c *cutoverTemplate) Run(e *Env) error {
	if c.Name != "" {
		return exportCutover(e, c.Name, "template")
	}
	_, err := io.WriteString(e.Out, cutover.DefaultYAML)
	return err
}

type cutoverPortMap struct{ CutoverName }

func (c *cutoverPortMap) Run(e *Env) error { return exportCutover(e, c.Name, "port-map") }
