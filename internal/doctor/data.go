package doctor

import (
	"context"
	"errors"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

// Feeds checks that alarms are arriving, and from devices that netx knows.
func Feeds(ctx context.Context, store *alarm.Store) []Finding {
	const check = "alarms"
	feeds, err := store.Feeds(ctx)
	if err != nil {
		return []Finding{Broken(check, err)}
	}
	strangers, err := store.UnknownSenders(ctx, 3)
	if err != nil {
		return []Finding{Broken(check, err)}
	}
	var found []Finding
	for _, f := range feeds {
		detail := i18n.M("Feed %s: %s", f.Name, f.Why)
		switch f.State {
		case alarm.Live:
			found = append(found, Passed(check, i18n.M("Feed %s is live.", f.Name)))
		case alarm.Down:
			found = append(found, Finding{check, Failed, detail, i18n.M("Check the server's settings for this feed, and its log.")})
		case alarm.Lossy:
			found = append(found, Finding{check, Warning, detail, i18n.M("Find the device that floods, and check that the database keeps up.")})
		case alarm.Silent:
			found = append(found, Finding{check, Warning, detail, i18n.M("Check that the senders have netx's address and port, and that no firewall is in the way.")})
		}
	}
	if len(found) == 0 {
		found = append(found, Finding{check, Warning, i18n.M("No alarm feed is turned on."), i18n.M("`netx serve --help` lists the feeds.")})
	}
	for _, s := range strangers {
		found = append(found, Finding{check, Warning, i18n.M("Feed %s has had %d messages from %s, which is no device's address.", s.Feed, s.Messages, s.Address),
			i18n.M("Add the device, or have it send from its management address.")})
	}
	return found
}

// Collection checks how the last collection of each table went.
func Collection(ctx context.Context, store *state.Store, devices *inventory.Store) Finding {
	const check = "collection"
	tables, err1 := store.Freshness(ctx)
	fleet, err2 := devices.Fleet(ctx)
	if err := errors.Join(err1, err2); err != nil {
		return Broken(check, err)
	}
	if len(tables) == 0 {
		return Finding{check, Warning, i18n.M("No device's state has been collected."), i18n.M("Run `netx collect`.")}
	}
	var failing []string
	oldest, most, least := db.Now(), 0, len(fleet.Devices)
	for _, t := range tables {
		if t.Failing > 0 {
			failing = append(failing, t.Table)
		}
		if most = max(most, t.Collected); t.Table == parse.Facts.Name || t.Table == parse.Interfaces.Name { // every router has those
			least = min(least, t.Collected)
		}
		if t.Table != parse.Routes.Name { // they are collected only when asked for
			oldest = min(oldest, t.Oldest)
		}
	}
	if len(failing) > 0 {
		return Finding{check, Warning, i18n.M("Tables whose last collection failed on some device: %d, such as %s.", len(failing), some(failing)),
			i18n.M("Run `netx collect`, which says who failed and why.")}
	}
	if missing := len(fleet.Devices) - min(most, least); missing > 0 {
		return Finding{check, Warning, i18n.M("Devices that were never collected in full: %d of %d.", missing, len(fleet.Devices)), i18n.M("Run `netx collect`.")}
	}
	if db.Now().Sub(oldest) > 48*time.Hour {
		return Finding{check, Warning, i18n.M("Some state was last collected at %s, over two days ago.", oldest.String()),
			i18n.M("Run `netx collect`, and give `netx serve` a --collect-every.")}
	}
	return Passed(check, i18n.M("The last collection of every table worked. The oldest is from %s.", oldest.String()))
}
