package app

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/feed"
	"netx/internal/feed/ume"
	"netx/rbac"
	"netx/server"
	"netx/tools"
)

// FeedSettings are flags of `netx serve`.
type FeedSettings struct {
	Syslog       string          `group:"Alarm feeds" placeholder:"ADDR" help:"Receive syslog here, over UDP and TCP, as in :5514."`
	SyslogRelays []Network       `group:"Alarm feeds" placeholder:"CIDR" help:"Relays, whose messages name their device in the header."`
	Traps        string          `group:"Alarm feeds" placeholder:"ADDR" help:"Receive SNMP traps here, as in :1162."`
	TrapRelays   []Network       `group:"Alarm feeds" placeholder:"CIDR" help:"Forwarders, whose traps name their device in snmpTrapAddress."`
	Trap         feed.TrapConfig `group:"Alarm feeds" embed:"" prefix:"trap-"`
	UME          ume.Config      `group:"Alarm feeds" embed:"" prefix:"ume-"`
	FeedSilence  time.Duration   `group:"Alarm feeds" default:"1h" help:"How long syslog, traps or Alertmanager may send nothing before answers warn of it."`
}

func (a *App) serveFeeds(ctx context.Context, s *Serving) error {
	c := s.Config.FeedSettings
	if c.FeedSilence <= 0 {
		return errors.New("--feed-silence must be positive")
	}
	hub := &feed.Hub{Alarms: a.Alarms, Senders: feed.NewSenders(a.Inventory, a.Alarms, a.State, a.Log), Log: a.Log, SilentAfter: c.FeedSilence}
	s.HTTP.Handle("POST /api/alarms/alertmanager", s.HTTP.Guard(rbac.OpsWrite, a.webhook(s.HTTP, &feed.Webhook{Hub: hub})))
	if c.UME.BaseURL != "" {
		follower, err := ume.New(c.UME, a.DB, a.Alarms, a.Topology, a.Config.Language(), a.Log)
		if err != nil {
			return err
		}
		a.Schedule.Lead("ume", follower.Run)
	}
	if c.Syslog == "" && c.Traps == "" {
		return nil
	}
	if err := hub.Senders.Learn(ctx); err != nil {
		return err
	}
	s.Go(hub.Senders.Follow)
	if c.Syslog != "" {
		l, err := hub.ListenSyslog(c.Syslog, prefixes(c.SyslogRelays))
		if err != nil {
			return err
		}
		s.Go(l.Run)
		s.Notices = append(s.Notices, i18n.M("Syslog is received at %s, over UDP and TCP.", l.Address()).In(a.Config.Language()))
	}
	if c.Traps != "" {
		l, err := hub.ListenTraps(c.Traps, prefixes(c.TrapRelays), c.Trap)
		if err != nil {
			return err
		}
		s.Go(l.Run)
		s.Notices = append(s.Notices, i18n.M("SNMP traps are received at %s.", l.Address()).In(a.Config.Language()))
	}
	return nil
}

// webhook is no entry of the catalog, since a caller's rate limit would turn alerts away in a storm.
func (a *App) webhook(door *server.Server, hook *feed.Webhook) func(http.ResponseWriter, *http.Request, *tools.Call) {
	return func(w http.ResponseWriter, r *http.Request, call *tools.Call) {
		start := time.Now()
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, feed.MaxWebhook))
		if err != nil {
			door.Refuse(w, r, call, err)
			return
		}
		outcome, err := hook.Take(r.Context(), body)
		if err != nil {
			door.Refuse(w, r, call, err)
			return
		}
		a.Pipeline.Record(call, audit.Entry{Action: r.Method + " " + r.URL.Path, Outcome: audit.OK}, start)
		server.WriteJSON(w, http.StatusOK, outcome)
	}
}
