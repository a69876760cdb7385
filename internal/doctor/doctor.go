// Package doctor finds the usual faults of an installation, and says how to mend each. It reaches no
// router. A check that can't be made is a failure, never a pass.
package doctor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/schedule"
	"netx/skills"
)

// Status is how a check went.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is the outcome of one check.
type Finding struct {
	Check       string
	Status      Status
	Detail, Fix i18n.Msg
}

// Passed is a check that found nothing wrong.
func Passed(check string, detail i18n.Msg) Finding {
	return Finding{Check: check, Status: OK, Detail: detail}
}

// Broken is a check that met an error.
func Broken(check string, err error) Finding {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return Finding{check, Failed, f.Cause, f.Next}
	}
	return Finding{check, Failed, i18n.Msg{Literal: err.Error()}, i18n.M("Check the path, and that this account may use it.")}
}

// Database checks an open database for damage, and this machine's clock against it.
func Database(ctx context.Context, d *db.DB) Finding {
	const check = "database"
	size, err1 := d.Size(ctx)
	damage, err2 := d.Check(ctx)
	skew, err3 := d.ClockSkew(ctx)
	switch err := errors.Join(err1, err2, err3); {
	case err != nil:
		return Broken(check, err)
	case damage != "":
		return Finding{check, Failed, i18n.M("The database is damaged: %s.", damage), i18n.M("Move it aside, and run netx restore with the latest backup.")}
	case skew.Abs() > 5*time.Second:
		return Finding{check, Failed, i18n.M("This machine's clock and PostgreSQL's are %s apart.", skew.Abs().Round(time.Second).String()),
			i18n.M("Run NTP on both. Replicas whose clocks differ take each other's jobs for dead.")}
	}
	return Passed(check, i18n.M("It opens with the master key, and takes %d MB.", size>>20))
}

// Server checks that a server is running, and how its periodic work last went.
func Server(ctx context.Context, s *schedule.Scheduler) []Finding {
	const check = "server"
	serving, err1 := s.Serving(ctx)
	runs, err2 := s.LastRuns(ctx)
	if err := errors.Join(err1, err2); err != nil {
		return []Finding{Broken(check, err)}
	}
	found := []Finding{Passed(check, i18n.M("A server is running on this database."))}
	if !serving {
		found[0] = Finding{check, Warning, i18n.M("No server is running on this database, so no alarm is received and nothing is collected."),
			i18n.M("Start `netx serve`. If it is running, give this command the same NETX_DATA_DIR and NETX_DATABASE_URL.")}
	}
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		if run := runs[name]; run.Failure != "" {
			found = append(found, Finding{check, Warning, i18n.M("The periodic work %s failed at %s with %s.", name, run.StartedAt.String(), run.Failure),
				i18n.M("The server's log has the cause.")})
		}
	}
	return found
}

// Devices sums up how the last login to each device went, with one finding for each kind of failure.
func Devices(ctx context.Context, store *inventory.Store) []Finding {
	const check = "devices"
	fleet, err := store.Fleet(ctx)
	if err != nil {
		return []Finding{Broken(check, err)}
	}
	if len(fleet.Devices) == 0 {
		return []Finding{{check, Warning, i18n.M("There are no devices."), i18n.M("Run `netx import devices FILE` or `netx import netbox URL`.")}}
	}
	contacts, err := store.Contacts(ctx, fleet.Devices)
	if err != nil {
		return []Finding{Broken(check, err)}
	}
	var untried, telnet []string
	failed, first := map[string]int{}, map[string]*fault.Error{}
	for _, d := range fleet.Devices {
		if d.Protocol == inventory.Telnet {
			telnet = append(telnet, d.Name)
		}
		if c := contacts[d.ID]; c.Status() == inventory.Unknown {
			untried = append(untried, d.Name)
		} else if f := c.Failure.V; f != nil {
			if failed[f.Code]++; first[f.Code] == nil {
				first[f.Code] = f
			}
		}
	}
	var found []Finding
	for _, code := range slices.Sorted(maps.Keys(failed)) {
		found = append(found, Finding{check, Failed,
			i18n.M("The last login to %d of %d devices failed with %s. For one: %s", failed[code], len(fleet.Devices), code, first[code].Cause), first[code].Next})
	}
	if len(untried) > 0 {
		found = append(found, Finding{check, Warning, i18n.M("Devices never logged in to: %d, such as %s.", len(untried), some(untried)), i18n.M("Run `netx device test`.")})
	}
	if len(found) == 0 {
		found = append(found, Passed(check, i18n.M("The last login to each of the %d devices worked.", len(fleet.Devices))))
	}
	if len(telnet) > 0 {
		found = append(found, Finding{check, Warning, i18n.M("Devices whose password crosses the network in clear, by Telnet: %d, such as %s.", len(telnet), some(telnet)),
			i18n.M("Where they have SSH, run `netx device set NAME --protocol ssh`.")})
	}
	return found
}

func some(names []string) string { return strings.Join(names[:min(len(names), 3)], ", ") }

// Skills sums up what skills.Check found.
func Skills(problems []skills.Problem) Finding {
	if len(problems) == 0 {
		return Passed("skills", i18n.M("The skills have no problems."))
	}
	p := problems[0]
	return Finding{"skills", Warning, i18n.M("Problems in the skills: %d. The first is in %s: %s", len(problems), p.File, p.Text), i18n.M("Run `netx skills check`.")}
}
