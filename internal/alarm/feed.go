package alarm

import (
	"cmp"
	"context"
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
)

const (
	// PulseEvery is the longest that a running feed may wait between calls to Pulse. After three such times it reads as down.
	PulseEvery = 10 * time.Second
	// FileFeed is the source of imported alarms.
	FileFeed = "import"
	// CollectionFeed is the source of the alarms that netx's own collection raises.
	CollectionFeed = "collection"

	defaultSilence = time.Hour
	lossShownFor   = time.Hour
	maxSenders     = 200
)

// FeedState is how far a feed can be relied on.
type FeedState string

// The states of a feed.
const (
	Live   FeedState = "live"
	Lossy  FeedState = "lossy"  // it has dropped messages lately
	Silent FeedState = "silent" // nothing has come for a long time, or ever
	Down   FeedState = "down"   // it has failed, or nothing runs it
	Static FeedState = "static" // a file, as old as its import
)

// Pulse is a running feed's word on itself. The counts are those since its last Pulse.
// A feed that only gets called, such as a webhook, need not pulse: Take and Reconcile note that it was heard.
type Pulse struct {
	Failure i18n.Msg // why it can't work now; zero if it can
	// Heard says that the far end showed life without a report, as by a pong.
	Heard bool
	// SilentAfter is how long it may go unheard before it reads as silent. Zero is an hour.
	SilentAfter time.Duration
	Dropped     int64            // messages that were lost
	Ignored     int64            // messages that were no reports, or malformed
	Unknown     map[string]int64 // messages from addresses that are no device's
}

// Pulse records a feed's health.
func (s *Store) Pulse(ctx context.Context, feed string, p Pulse) error {
	now := db.Now()
	var heard, dropped db.Time
	if p.Heard {
		heard = now
	}
	if p.Dropped > 0 {
		dropped = now
	}
	var unknown int64
	var addresses []string
	for address, n := range p.Unknown {
		if unknown += n; len(addresses) < maxSenders {
			addresses = append(addresses, address)
		}
	}
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO alarm_feeds AS f (name, failure, beat_at, heard_at, silent_after, ignored, dropped, dropped_at, unknown)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET
			failure = excluded.failure, beat_at = excluded.beat_at, silent_after = excluded.silent_after,
			heard_at = COALESCE(NULLIF(excluded.heard_at, 0), f.heard_at), dropped_at = COALESCE(NULLIF(excluded.dropped_at, 0), f.dropped_at),
			ignored = f.ignored + excluded.ignored, dropped = f.dropped + excluded.dropped, unknown = f.unknown + excluded.unknown`,
			feed, db.JSON[i18n.Msg]{V: p.Failure}, now, heard, p.SilentAfter.Milliseconds(), p.Ignored, p.Dropped, dropped, unknown)
		if err != nil || len(addresses) == 0 {
			return err
		}
		err = insert(ctx, tx, "alarm_senders AS s (feed, address, messages, last_at)",
			"ON CONFLICT (feed, address) DO UPDATE SET messages = s.messages + excluded.messages, last_at = excluded.last_at",
			addresses, func(address string, args []any) []any {
				return append(args, feed, clean(address, maxName), p.Unknown[address], now)
			})
		if err == nil { // addresses can be forged without end
			_, err = tx.Exec(ctx, `DELETE FROM alarm_senders WHERE feed = ? AND address NOT IN
				(SELECT address FROM alarm_senders WHERE feed = ? ORDER BY last_at DESC, messages DESC LIMIT ?)`, feed, feed, maxSenders)
		}
		return err
	})
}

func (b *batch) heard(ctx context.Context, reports int) error {
	_, err := b.tx.Exec(ctx, `INSERT INTO alarm_feeds AS f (name, heard_at, received) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET heard_at = excluded.heard_at, received = f.received + excluded.received`, b.source, b.now, reports)
	return err
}

// SetSilence says how long a feed that doesn't pulse may go unheard before it reads as silent, and lists it if it is new.
func (s *Store) SetSilence(ctx context.Context, feed string, after time.Duration) error {
	_, err := s.db.Exec(ctx, `INSERT INTO alarm_feeds (name, silent_after) VALUES (?, ?) `+overwrite("name, silent_after"), feed, after.Milliseconds())
	return err
}

// ForgetFeed removes a feed that was turned off on purpose. Its alarms stay.
func (s *Store) ForgetFeed(ctx context.Context, feed string) error {
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		n, err := tx.Exec(ctx, `DELETE FROM alarm_feeds WHERE name = ?`, feed)
		if err == nil && n == 0 {
			return fault.NotFound("feed_not_found", "There is no feed %q.", feed).Hint("`netx alarms feeds` lists them.")
		} else if err == nil {
			_, err = tx.Exec(ctx, `DELETE FROM alarm_senders WHERE feed = ?`, feed)
		}
		return err
	})
}

// Feed is the health of one source. Its counts are since it was first seen.
type Feed struct {
	Name        string            `db:"name"`
	State       FeedState         `db:"-"`
	Why         i18n.Msg          `db:"-"` // zero if it is Live
	Failure     db.JSON[i18n.Msg] `db:"failure"`
	PulsedAt    db.Time           `db:"beat_at"`
	HeardAt     db.Time           `db:"heard_at"`
	SilentAfter int64             `db:"silent_after"` // milliseconds
	Received    int64             `db:"received"`
	Ignored     int64             `db:"ignored"`
	Dropped     int64             `db:"dropped"`
	DroppedAt   db.Time           `db:"dropped_at"`
	Unknown     int64             `db:"unknown"`
}

func (f *Feed) judge(now db.Time) (FeedState, i18n.Msg) {
	switch {
	case f.Name == FileFeed:
		return Static, i18n.M("Imported from a file; it shows nothing that happened since.")
	case f.PulsedAt != 0 && now.Sub(f.PulsedAt) > 3*PulseEvery:
		return Down, i18n.M("No server has run this feed since %s.", f.PulsedAt)
	case !f.Failure.V.IsZero():
		return Down, f.Failure.V
	case now.Sub(f.DroppedAt) < lossShownFor:
		return Lossy, i18n.M("Messages were lost, last at %s.", f.DroppedAt)
	case f.HeardAt == 0:
		return Silent, i18n.M("Nothing has ever arrived.")
	case now.Sub(f.HeardAt) > cmp.Or(time.Duration(f.SilentAfter)*time.Millisecond, defaultSilence):
		return Silent, i18n.M("Nothing has arrived since %s.", f.HeardAt)
	}
	return Live, i18n.Msg{}
}

// Feeds is the health of all sources, by name.
type Feeds []Feed

// Feeds returns their health now. Every answer about alarms must carry it.
func (s *Store) Feeds(ctx context.Context) (Feeds, error) {
	var feeds Feeds
	err := s.db.Select(ctx, &feeds, `SELECT * FROM alarm_feeds ORDER BY name`)
	for i := range feeds {
		feeds[i].State, feeds[i].Why = feeds[i].judge(db.Now())
	}
	return feeds, err
}

// Warning says why the absence of an alarm may mean nothing. It is zero if every feed is live, and one watches the network.
func (feeds Feeds) Warning() i18n.Msg {
	live, ailing := false, ""
	for _, f := range feeds {
		if live = live || f.State == Live || f.State == Lossy; f.State != Live && f.State != Static {
			ailing += ", " + f.Name + " (" + string(f.State) + ")"
		}
	}
	switch {
	case len(feeds) == 0:
		return i18n.M("netx has no alarm source, so the state of the network is unknown. An operator can turn on syslog, traps, the Alertmanager webhook or UME, or import a file.")
	case !live:
		return i18n.M("No alarm feed is live. These alarms may be out of date, and a lack of alarms doesn't mean a healthy network.")
	case ailing != "":
		return i18n.M("Alarms may be missing or out of date, because of these feeds: %s.", ailing[2:])
	case !slices.ContainsFunc(feeds, func(f Feed) bool { return f.State == Live && f.Name != CollectionFeed }):
		return i18n.M("The only live source is netx's own collection. It knows only the devices that it collected, as they were then, and raises no alarm for a port or for hardware, so a lack of alarms doesn't mean a healthy network.")
	}
	return i18n.Msg{}
}

// Sender is an address that sends to a feed and is no device's.
type Sender struct {
	Feed     string  `db:"feed" json:"feed"`
	Address  string  `db:"address" json:"address"`
	Messages int64   `db:"messages" json:"messages"`
	LastAt   db.Time `db:"last_at" json:"last_at"`
}

// UnknownSenders returns the busiest of those heard in the last day.
func (s *Store) UnknownSenders(ctx context.Context, limit int) (senders []Sender, err error) {
	err = s.db.Select(ctx, &senders, `SELECT * FROM alarm_senders WHERE last_at > ? ORDER BY messages DESC, address LIMIT ?`, db.Now().Add(-24*time.Hour), limit)
	return senders, err
}

// Lost records messages that a feed which doesn't pulse is known to have missed.
func (s *Store) Lost(ctx context.Context, feed string, messages int64) error {
	_, err := s.db.Exec(ctx, `UPDATE alarm_feeds SET dropped = dropped + ?, dropped_at = ? WHERE name = ?`, messages, db.Now(), feed)
	return err
}
