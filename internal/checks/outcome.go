package checks

import "netx/i18n"

// Outcome is what came of one check on one device. It is stored, so new ones go at the end.
// As an error, it is why an expression has no value.
type Outcome uint8

// The outcomes. All but Inapplicable, Passed and Failed are reasons for being unchecked.
const (
	NotRun Outcome = iota
	Inapplicable
	Passed
	Failed
	NotCollected
	Stale
	Unsupported
	NoRule
	NoValue
	NoHistory
	NoBaseline
	Broken
	outcomeCount
)

var outcomeNames = [outcomeCount]string{"not_run", "not_applicable", "passed", "failed", "not_collected", "stale", "unsupported", "no_rule",
	"no_value", "no_history", "no_baseline", "check_broken"}

func (o Outcome) Error() string { return outcomeNames[o] }

// Unchecked reports whether netx doesn't know.
func (o Outcome) Unchecked() bool { return o == NotRun || o > Failed }

// Mendable reports whether a collection, or mending a check, would give the answer.
func (o Outcome) Mendable() bool { return o == NotCollected || o == Stale || o == Broken }

// Explain says why something is unchecked, and what to do.
func (o Outcome) Explain() i18n.Msg {
	return [outcomeCount]i18n.Msg{
		NotRun:       i18n.M("None of your runs has made this check on this device. Use runChecks or `netx check`."),
		NotCollected: i18n.M("The data has not been collected from the device, or from its neighbour. Use refreshNetworkState or `netx collect`."),
		Stale:        i18n.M("The last collection from the device, or from its neighbour, failed or is too old. Collect again."),
		Unsupported:  i18n.M("netx can't collect the data on this platform, or on the neighbour's."),
		NoRule:       i18n.M("The rule is not written for this platform."),
		NoValue:      i18n.M("The device doesn't report a value that the check needs."),
		NoHistory:    i18n.M("The check compares two collections, and there is only one. Collect again."),
		NoBaseline:   i18n.M("No configuration has been approved for the device. Use `netx check approve`."),
		Broken:       i18n.M("The check can't be loaded, met an error, or went over its cost limit. `netx check` names the cause."),
	}[o]
}

// verdict is an outcome with its reason left out.
func (o Outcome) verdict() string {
	if o.Unchecked() {
		return "unchecked"
	}
	return o.Error()
}
