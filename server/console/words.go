package console

import (
	"fmt"

	"netx/i18n"
)

// words are the values of enumerations, as people read them.
var words = map[string]i18n.Msg{
	"": i18n.M("Any"), "unknown": i18n.M("Unknown"),

	"critical": i18n.M("Critical"), "major": i18n.M("Major"), "minor": i18n.M("Minor"), "warning": i18n.M("Warning"), "info": i18n.M("Info"),
	"live": i18n.M("Live"), "lossy": i18n.M("Losing messages"), "silent": i18n.M("Silent"), "down": i18n.M("Not working"), "static": i18n.M("From a file"),
	"pass": i18n.M("Reached"), "fail": i18n.M("Not reached"),
	"current": i18n.M("Current"), "stale": i18n.M("Stale"), "unsupported": i18n.M("Not supported"),
	"-1h": i18n.M("The last hour"), "-24h": i18n.M("The last day"), "-7d": i18n.M("The last week"), "-30d": i18n.M("The last 30 days"),
	"true": i18n.M("Yes"), "false": i18n.M("No"), "time_created": i18n.M("Newest"), "perceived_severity": i18n.M("Gravest"),

	"open": i18n.M("Not finished"), "todo": i18n.M("To do"), "in_progress": i18n.M("In progress"), "blocked": i18n.M("Blocked"),
	"done": i18n.M("Done"), "cancelled": i18n.M("Cancelled"),
	"low": i18n.M("Low"), "medium": i18n.M("Medium"), "high": i18n.M("High"), "urgent": i18n.M("Urgent"),
	"device": i18n.M("Device"), "alarm": i18n.M("Alarm"), "gone": i18n.M("Gone"),
	"Monday": i18n.M("Mon"), "Tuesday": i18n.M("Tue"), "Wednesday": i18n.M("Wed"), "Thursday": i18n.M("Thu"), "Friday": i18n.M("Fri"),
	"Saturday": i18n.M("Sat"), "Sunday": i18n.M("Sun"),
}

// word leaves a value that it doesn't know as it is.
func word(value any) i18n.Msg {
	text := fmt.Sprint(value)
	if m, ok := words[text]; ok {
		return m
	}
	return i18n.Msg{Literal: text}
}
