package cutover

import "netx/i18n"

// Kind is how a row on one device compares with that device's baseline. It is empty for a row that was never there.
type Kind string

// The kinds.
const (
	Unchanged Kind = "unchanged"
	Changed   Kind = "changed"
	Added     Kind = "added"
	Removed   Kind = "removed"
)

// Verdict is the judgement of one row.
type Verdict string

// The verdicts.
const (
	Lost               Verdict = "lost"
	Anomaly            Verdict = "anomaly"
	Unfinished         Verdict = "unfinished"
	UnfinishedPrevious Verdict = "unfinished_previous"
	Migrating          Verdict = "migrating"
	UnexpectedNew      Verdict = "unexpected_new"
	AwaitingPeer       Verdict = "awaiting_peer"
	Migrated           Verdict = "migrated"
	MigratedPrevious   Verdict = "migrated_previous"
)

// Verdicts is all of them, worst first, which is the order of a sheet's rows.
var Verdicts = []Verdict{Lost, Anomaly, Unfinished, UnfinishedPrevious, Migrating, UnexpectedNew, AwaitingPeer, Migrated, MigratedPrevious}

// The colours.
const (
	Red    = "red"
	Yellow = "yellow"
	Gray   = "gray"
	Green  = "green"
)

// Color is the verdict's colour.
func (v Verdict) Color() string {
	switch v {
	case Migrated, MigratedPrevious:
		return Green
	case Migrating, UnexpectedNew:
		return Yellow
	case AwaitingPeer:
		return Gray
	}
	return Red
}

// Title is the verdict in words.
func (v Verdict) Title() i18n.Msg {
	return map[Verdict]i18n.Msg{Lost: i18n.M("lost"), Anomaly: i18n.M("down or changed"), Unfinished: i18n.M("not moved"), UnfinishedPrevious: i18n.M("not moved in its wave"),
		Migrating: i18n.M("moving"), UnexpectedNew: i18n.M("appeared"), AwaitingPeer: i18n.M("awaiting a sample"), Migrated: i18n.M("moved"), MigratedPrevious: i18n.M("moved earlier")}[v]
}
