package ops

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/when"
	"netx/tools"
)

// AlarmFilter is the arguments that choose alarms. All that are given must hold.
type AlarmFilter struct {
	Severity     string `json:"severity,omitempty" doc:"critical, major, minor, warning, info or unknown, or a comma list of them."`
	IsCleared    truth  `json:"is_cleared,omitempty" doc:"true reads the history of cleared alarms, in place of the current ones."`
	NeID         string `json:"ne_id,omitempty" doc:"One device, by its whole name, address or id."`
	HostName     string `json:"host_name,omitempty" doc:"Part of a host name."`
	Selector     string `json:"selector,omitempty" doc:"Managed devices, such as core-*,area=north."`
	Kind         string `json:"kind,omitempty" doc:"Such as link, bgp, ospf, power or optics, or a comma list."`
	Port         string `json:"port,omitempty" doc:"A port, in any spelling."`
	EventType    string `json:"event_type,omitempty" doc:"Part of an event type."`
	Keyword      string `json:"keyword,omitempty" doc:"Literal text, in any case, in the alarm or in its device's names or address."`
	Acknowledged *bool  `json:"acknowledged,omitempty" doc:"Whether a person has acknowledged it."`
	TimeFrom     string `json:"time_from,omitempty" doc:"Last seen at or after this: ISO 8601, or a period such as -2h."`
	TimeTo       string `json:"time_to,omitempty" doc:"Last seen at or before this."`
}

// truth is "true", "false" or empty. The contract makes it a string, and callers send a boolean as often.
type truth string

func (*truth) Schema(i18n.Lang) *jsonschema.Schema { return &jsonschema.Schema{Type: "string"} }

func (t *truth) Bind(value gjson.Result, path string) error {
	text := strings.ToLower(strings.TrimSpace(value.String()))
	is, err := strconv.ParseBool(cmp.Or(text, "false"))
	if *t = truth(strconv.FormatBool(is)); err != nil {
		return tools.NotAmong(path, text, "true", "false")
	}
	return nil
}

// timeMeta says what the time filters apply to.
type timeMeta struct {
	TimeFilterField string `json:"time_filter_field"`
}

var lastSeen = timeMeta{"last_seen_at"}

const (
	maxSelected   = 20_000
	maxFilterText = 1000
)

func listed(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || r == '，' || r == ' ' })
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

func (g *Alarms) filter(ctx context.Context, in AlarmFilter) (f alarm.Filter, err error) {
	trim := strings.TrimSpace
	f = alarm.Filter{Cleared: in.IsCleared == "true", NE: trim(in.NeID), Host: trim(in.HostName), EventType: trim(in.EventType), Keyword: trim(in.Keyword), Acked: in.Acknowledged}
	f.Port = trim(in.Port)
	if len(f.NE+f.Host+f.EventType+f.Keyword+f.Port+in.Severity+in.Kind) > maxFilterText {
		return f, fault.Invalid("invalid_argument", "The filters hold over %d bytes of text.", maxFilterText).Hint("Search for a shorter part.")
	}
	for _, word := range listed(in.Severity) {
		severity, ok := alarm.ParseSeverity(word)
		if !ok {
			return f, tools.NotAmong("severity", word, "critical", "major", "minor", "warning", "info", "unknown")
		}
		f.Severities = append(f.Severities, severity)
	}
	for _, word := range listed(in.Kind) {
		if !slices.Contains(alarm.Kinds, alarm.Kind(word)) {
			return f, tools.NotAmong("kind", word, alarm.Kinds...)
		}
		f.Kinds = append(f.Kinds, alarm.Kind(word))
	}
	if f.From, f.To, err = period(in.TimeFrom, in.TimeTo); err != nil || trim(in.Selector) == "" {
		return f, err
	}
	f.DeviceIDs, err = g.selected(ctx, in.Selector)
	return f, err
}

// period reads two inclusive bounds. The end takes in its whole second, as times are shown, or its whole day if it is a date.
func period(fromText, toText string) (from, to db.Time, err error) {
	now := time.Now()
	read := func(text string) db.Time {
		if strings.TrimSpace(text) == "" || err != nil {
			return 0
		}
		var t time.Time
		t, err = when.Past(text, now)
		return max(db.At(t), 1) // zero would be no bound
	}
	from, to = read(fromText), read(toText)
	if _, notDate := time.Parse(time.DateOnly, strings.TrimSpace(toText)); notDate == nil {
		to = to.Add(24*time.Hour) - 1
	} else if to != 0 {
		to += 999 - to%1000
	}
	if err == nil && to != 0 && from > to {
		err = fault.Invalid("invalid_argument", "The period ends before it starts.").Hint("Give the earlier time first, as in -2h and -1h.")
	}
	return from, to, err
}

func (g *Alarms) selected(ctx context.Context, selector string) (ids []string, err error) {
	fleet, err := g.Inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	devices, err := fleet.Select(selector)
	if err == nil && (len(devices) == 0 || len(devices) > maxSelected) {
		err = fault.Invalid("invalid_selector", "The selector chooses %d devices; it must choose 1 to %d.", len(devices), maxSelected).Hint("Leave it out to see all alarms.")
	}
	return inventory.IDs(devices), err
}
