// Package feed brings alarms in from the network: syslog, SNMP traps and Alertmanager's webhook.
//
// It promises that a message from a device is either stored or counted as lost, that no secret in one is
// stored, and that a feed which stops working says so.
package feed

import (
	"log/slog"
	"time"

	"netx/internal/alarm"
)

// Hub is what the feeds of one server share.
type Hub struct {
	Alarms  *alarm.Store
	Senders *Senders
	Log     *slog.Logger
	// SilentAfter is how long a feed may go unheard before it reads as silent.
	SilentAfter time.Duration
}

// faultSeverity ranks a fault whose source gives no rank of its own. Syslog levels won't do: vendors log the loss
// of a BGP session at anything from critical to informational.
func faultSeverity(kind alarm.Kind) alarm.Severity {
	if kind == alarm.BFD || kind == alarm.Optics || kind == alarm.Other {
		return alarm.Minor
	}
	return alarm.Major
}
