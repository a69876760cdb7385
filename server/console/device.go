package console

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/tools/insight"
	"netx/tools/ops"
)

// deviceTab is one of a device's pages.
type deviceTab struct {
	Device  ops.ManagedNEDetail
	Tab     string
	Content any
}

func onDevice(tab string, load func(*request, ops.ManagedNEDetail) (any, error)) func(*request) (any, error) {
	return func(r *request) (any, error) {
		d, err := run[ops.ManagedNEDetail](r, "getManagedNe", fields{"ne_id": r.PathValue("device")})
		if err != nil {
			return nil, err
		}
		r.title = i18n.Msg{Literal: d.Name}
		content, err := load(r, d)
		switch content.(type) {
		case download, longDownload:
			return content, err
		}
		return deviceTab{d, tab, content}, err
	}
}

func deviceTables(r *request, d ops.ManagedNEDetail) ([]insight.TableStatus, error) {
	return run[[]insight.TableStatus](r, "listDeviceTables", insight.OneDevice{Device: d.ID})
}

type deviceSummary struct {
	Facts  parse.Fact
	Booted db.Time
	Tables []insight.TableStatus
	Alarms part[alarmList]
}

func loadSummary(r *request, d ops.ManagedNEDetail) (_ any, err error) {
	s := deviceSummary{Alarms: try[alarmList](r, "queryNmsAlarms", fields{"ne_id": d.ID, "order_by": "perceived_severity", "page_size": "8"})}
	if s.Tables, err = deviceTables(r, d); err != nil {
		return nil, err
	}
	facts, err := run[insight.QueryResult](r, "queryNetworkState", fields{"selector": d.ID, "table": parse.Facts.Name})
	if err == nil && len(facts.Items) > 0 {
		row := gjson.ParseBytes(facts.Items[0])
		s.Facts = parse.Fact{Hostname: row.Get("hostname").Str, Model: row.Get("model").Str, Version: row.Get("version").Str, Serial: row.Get("serial").Str}
		if uptime := row.Get("uptime_s"); uptime.Exists() {
			s.Booted = facts.Coverage.Newest.Add(-time.Duration(uptime.Int()) * time.Second)
		}
	}
	return s, err
}

// grid is a state table's rows, without the columns that none of them has.
type grid struct {
	Columns []string
	Rows    [][]string
}

func gridOf(result insight.QueryResult) (g grid) {
	table := parse.TableNamed(result.Table)
	if table == nil {
		return g
	}
	g.Rows = make([][]string, len(result.Items))
	for _, f := range state.Fields(table) {
		cells := make([]string, len(result.Items))
		for i, item := range result.Items {
			var words []string
			for _, value := range gjson.GetBytes(item, f.Name).Array() {
				words = append(words, value.String())
			}
			cells[i] = strings.Join(words, " ")
		}
		if cmp.Or(cells...) == "" {
			continue
		}
		g.Columns = append(g.Columns, f.Name)
		for i, cell := range cells {
			g.Rows[i] = append(g.Rows[i], cell)
		}
	}
	return g
}

type deviceState struct {
	Tables     []insight.TableStatus
	Status     insight.TableStatus
	Result     part[insight.QueryResult]
	Grid       grid
	Page, Size int
}

func loadState(r *request, d ops.ManagedNEDetail) (_ any, err error) {
	number, _ := strconv.Atoi(r.FormValue("page")) // anything else is the first
	s := deviceState{Page: min(max(number, 1), 10_000), Size: 100}
	if s.Tables, err = deviceTables(r, d); err != nil {
		return nil, err
	}
	name := cmp.Or(r.FormValue("table"), parse.Interfaces.Name)
	if i := slices.IndexFunc(s.Tables, func(t insight.TableStatus) bool { return t.Table == name }); i >= 0 {
		s.Status = s.Tables[i]
	}
	s.Result = try[insight.QueryResult](r, "queryNetworkState",
		r.fields("filters").with("selector", d.ID, "table", name, "offset", strconv.Itoa((s.Page-1)*s.Size), "limit", strconv.Itoa(s.Size)))
	s.Grid = gridOf(s.Result.Value)
	return s, nil
}

const plainText = "text/plain; charset=utf-8"

func loadConfig(r *request, d ops.ManagedNEDetail) (any, error) {
	history := try[insight.ConfigHistory](r, "getConfigHistory", r.fields("change").with("device", d.ID))
	if r.FormValue("export") != "" && history.Value.Text != "" {
		return download{d.Name + ".cfg", plainText, []byte(history.Value.Text)}, nil
	}
	return history, nil
}

// runCommand starts a job, whose address shows the output again without sending the command again.
func runCommand(r *request) (any, error) {
	command := r.PostFormValue("command")
	job, err := run[ops.Acknowledgement](r, "execManagedNe", struct {
		Device   string   `json:"ne_id"`
		Commands []string `json:"commands"`
		Async    bool     `json:"async"`
	}{r.PathValue("device"), []string{command}, true})
	// The command stays out of the address, which proxies log: a pipe filter may hold a secret.
	return redirect("/devices/" + url.PathEscape(r.PathValue("device")) + "/command?" + url.Values{"job": {job.JobID}}.Encode()), err
}

type commandOutput struct {
	Job    ops.JobState
	Result ops.DeviceResult
	At     db.Time
	Next   int // the offset of the next part; zero after the last
}

// readOutput reads a part of a job's output. A command that failed still has what it printed.
func readOutput(r *request, offset string, size int) (out commandOutput, err error) {
	out.Job, err = run[ops.JobState](r, "getNeExecJob",
		fields{"job_id": r.FormValue("job"), "target_index": "0", "wait_sec": "2", "offset": offset, "max_bytes": strconv.Itoa(size)})
	if result, ok := out.Job.Result.(ops.DeviceResult); ok {
		if out.Result, out.At, err = result, db.Time(out.Job.CreatedAtMS), nil; result.NextOffset != nil {
			out.Next = *result.NextOffset
		}
	}
	return out, err
}

func loadOutput(r *request, d ops.ManagedNEDetail) (any, error) {
	const pageBytes, partBytes = 200_000, 4_000_000
	if r.FormValue("job") == "" {
		return commandOutput{}, nil
	} else if r.FormValue("export") == "" {
		return readOutput(r, r.FormValue("offset"), pageBytes)
	}
	last, err := readOutput(r, "", partBytes)
	return longDownload{download{d.Name + ".txt", plainText, []byte(last.Result.Output)}, func() (_ []byte, err error) {
		if last.Next == 0 {
			return nil, io.EOF
		}
		last, err = readOutput(r, strconv.Itoa(last.Next), partBytes)
		return []byte(last.Result.Output), err
	}}, err
}
