package cli

import (
	"fmt"
	"os"

	"netx/i18n"
	"netx/tools/bizmonitor"
)

type waveAdd struct {
	CutoverName
	Label string   `arg:"" help:"The wave's name."`
	Ports []string `placeholder:"[DEVICE:]PORT" help:"The old ports that move in it (all that are left)."`
	Item  []string `sep:"none" placeholder:"SHEET:KEY" help:"One row that moves in it, such as 'bgp_peer:ipv4|default|192.0.2.1|65001'."`
	Note  string   `help:"What the work is."`
}

func (c *waveAdd) Run(e *Env) error {
	return e.Do("addCutoverWave", bizmonitor.WaveInput{Named: c.named(), Label: c.Label, Note: c.Note, Ports: c.Ports, Items: c.Item})
}

type waveStart struct {
	CutoverName
	Label    string `arg:"" optional:"" help:"The wave (the first that is pending)."`
	Sampling bool   `default:"true" negatable:"" help:"Sample the devices while the wave is active."`
}

func (c *waveStart) Run(e *Env) error {
	if err := e.Do("startCutoverWave", bizmonitor.StartInput{Named: c.named(), Label: c.Label, NoSampling: !c.Sampling}); err != nil || !c.Sampling {
		return err
	}
	serving, err := e.app.Schedule.Serving(e.Ctx)
	if err == nil && !serving {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("No server is running, so nothing is sampled. `netx cutover capture` still works.")))
	}
	return err
}

type waveFinish struct {
	CutoverName
	Capture bool `default:"true" negatable:"" help:"Capture the devices first. Without that, the captures at hand are judged."`
	Done    bool `help:"Close the wave, instead of leaving it under review."`
	ReportFlags
}

func (c *waveFinish) Run(e *Env) error {
	if _, err := c.format(); err != nil {
		return err
	}
	if _, err := e.Call("finishCutoverWave", bizmonitor.FinishInput{Named: c.named(), Capture: c.Capture, Done: c.Done}); err != nil {
		return err
	}
	return c.verdict(e, bizmonitor.BoardInput{Named: c.named()})
}

type waveList struct {
	CutoverName
	ListFlags
}

func (c *waveList) Run(e *Env) error {
	return showList(e, "listBizMonitorBatches", bizmonitor.BatchesInput{Kind: "cutover", ProjectID: c.Name, Paging: bizmonitor.Paging(c.ListFlags)},
		func(b bizmonitor.Batches) (any, int, int) { return b.Waves, len(b.Waves), b.Counts.Waves }, "id", "batch_label", "status", "accept_status", "started_at", "ended_at", "note")
}
