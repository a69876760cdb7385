package ume

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/redact"
)

// neAliases are the folded keys of the columns that the UME doesn't simply spell with hyphens.
var neAliases = map[string][]string{"ne_id": {"id"}, "ne_name": {"name"}, "ne_type": {"type"}, "ip_address": {"ip"}, "vendor": {"vendorname"}}

func neOf(row gjson.Result) (ne alarm.NE) {
	f := fieldsOf(row)
	for _, column := range alarm.NEColumns {
		*ne.Field(column) = cmp.Or(f.text(fold(column)), f.text(neAliases[column]...))
	}
	ne.Raw = row.Raw
	return ne
}

var leadingUUID = regexp.MustCompile(`^([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})(?:[#, ]|$)`)

// reportOf reads an alarm of the list or of a notification. It returns false for a row that names none.
func reportOf(row gjson.Result) (alarm.Report, bool) {
	f := fieldsOf(row)
	r := alarm.Report{Action: alarm.Raise, Key: f.text("alarmkey", "id"), Object: redact.Mask(nil, f.text("objectname")), EventType: f.text("eventtype"),
		Cause: redact.Mask(nil, f.text("nativeprobablecause")), Code: f.text("alarmcode"), RootCause: f.text("rootcausealarmindication"),
		NotificationID: f.text("notificationid"), Since: timeOf(f["timecreated"]), Raw: row.Raw}
	r.Key = cmp.Or(r.Key, strings.Join([]string{r.Object, r.EventType, f.text("timecreated"), r.Cause}, "|"))
	r.NEID = cmp.Or(f.text("neid"), embedded(nePattern, r.Object), embedded(nePattern, r.Key), embedded(leadingUUID, r.Key))
	severity := f.text("perceivedseverity")
	r.Severity, _ = alarm.ParseSeverity(severity)
	if slices.Contains([]string{"true", "1", "yes"}, strings.ToLower(f.text("iscleared"))) || strings.EqualFold(severity, "cleared") {
		r.Action = alarm.Clear
	}
	return r, r.Key != "|||"
}

// timeOf takes a time with no zone to be local, and is zero for one that it can't read.
func timeOf(v gjson.Result) db.Time {
	if ms := v.Int(); ms > 1e12 {
		return db.Time(ms)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime} {
		if t, err := time.ParseInLocation(layout, v.Str, time.Local); err == nil {
			return db.At(t)
		}
	}
	return 0
}
