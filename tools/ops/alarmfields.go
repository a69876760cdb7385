package ops

import (
	"context"
	"maps"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/fault"
	"netx/tools"
)

// rawFields is every field, by the name that the raw tools give it.
var rawFields = func() map[string]*alarm.Field {
	fields := map[string]*alarm.Field{"ne_exists": alarm.NEExists}
	for prefix, list := range map[string][]*alarm.Field{"alarm_": alarm.AlarmFields, "ne_": alarm.NEFields} {
		for _, f := range list {
			fields[prefix+f.Name] = f
		}
	}
	return fields
}()

var rawFieldNames = slices.Sorted(maps.Keys(rawFields))

var presets = map[string]string{
	"brief": "alarm_alarm_key alarm_host_name alarm_perceived_severity alarm_event_type alarm_last_seen_at ne_host_name ne_user_label ne_ip_address ne_exists",
	"evidence": "alarm_alarm_key alarm_host_name alarm_object_name alarm_event_type alarm_native_probable_cause alarm_perceived_severity alarm_is_cleared " +
		"alarm_time_created alarm_last_seen_at ne_host_name ne_user_label ne_ip_address ne_connection_status ne_exists",
	"ne_debug": "alarm_alarm_key alarm_ne_id alarm_perceived_severity alarm_last_seen_at ne_user_label ne_ip_address ne_ipv6_address ne_device_level " +
		"ne_host_name ne_connection_status ne_admin_status ne_address_type ne_maintain_status ne_exists",
}

type rawQuery struct {
	AlarmQuery
	OrderBy      string   `json:"order_by" default:"last_seen_at" enum:"last_seen_at,time_created,perceived_severity,event_type,ne_id" doc:"What to sort by."`
	Order        string   `json:"order" default:"desc" enum:"asc,desc" doc:"desc puts the newest or the gravest first."`
	SelectFields []string `json:"select_fields" list:"true" max:"100" doc:"Fields from listNmsAlarmFields, such as alarm_host_name. They replace field_preset."`
	FieldPreset  string   `json:"field_preset" enum:"brief,evidence,ne_debug" doc:"A ready set of fields. With neither argument, every field is given."`
}

// rawRow is the chosen fields of an alarm.
type rawRow map[string]any

type rawPage struct {
	AlarmPage[rawRow]
	SelectFields []string `json:"select_fields"`
}

func (g *Alarms) queryNmsAlarmsRaw() *tools.Tool {
	return tools.Define(alarmSpec("queryNmsAlarmsRaw",
		i18n.M("List alarms with the fields that you choose, joined to their device's inventory record. field_preset=brief fits the most rows, and evidence suits a report.")),
		func(ctx context.Context, call *tools.Call, in rawQuery) (out rawPage, err error) {
			if out.SelectFields = listed(strings.Join(in.SelectFields, ",")); len(out.SelectFields) == 0 {
				out.SelectFields = append([]string{}, listed(presets[in.FieldPreset])...)
			}
			names := out.SelectFields
			if unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rawFields[name] != nil }); len(unknown) > 0 {
				return out, fault.Invalid("invalid_select_fields:"+strings.Join(unknown, ","), "Some fields don't exist.").Hint("listNmsAlarmFields gives them as selectable_fields.")
			} else if len(names) == 0 {
				names = rawFieldNames
			}
			order := alarm.Order{By: in.OrderBy, Ascending: in.Order == "asc"}
			out.AlarmPage, err = alarmPage(ctx, g, call, in.AlarmQuery, order, slices.Contains(names, "ne_raw_json"), func(r *alarm.Row) rawRow {
				row := make(rawRow, len(names))
				for _, name := range names {
					placeholder := name == "ne_ne_name" && r.NE != nil && listedName(r.NE) == nil
					if !placeholder && (r.NE != nil || name == "ne_exists" || strings.HasPrefix(name, "alarm_")) {
						row[name] = rawFields[name].Value(r)
					}
				}
				return row
			})
			return out, err
		})
}

type fieldCatalog struct {
	AlarmFields      []string            `json:"alarm_fields"`
	NEFields         []string            `json:"ne_fields"`
	SelectableFields []string            `json:"selectable_fields"`
	OrderByAllowed   []string            `json:"order_by_allowed"`
	Kinds            []alarm.Kind        `json:"kinds"`
	SQLTables        map[string][]string `json:"sql_tables"`
}

func fieldNames(fields []*alarm.Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

func (g *Alarms) listNmsAlarmFields() *tools.Tool {
	var orders []string
	for _, name := range g.queryNmsAlarmsRaw().Schema(i18n.English).Properties["order_by"].Enum {
		orders = append(orders, name.(string))
	}
	return tools.Define(alarmSpec("listNmsAlarmFields",
		i18n.M("List the fields that the raw alarm tools take, the kinds of alarm, and the tables and columns that sqlQueryNms can read.")),
		func(_ context.Context, call *tools.Call, _ struct{}) (fieldCatalog, error) {
			out := fieldCatalog{fieldNames(alarm.AlarmFields), fieldNames(alarm.NEFields), rawFieldNames, orders, alarm.Kinds, map[string][]string{}}
			for _, t := range g.SQL.Tables(call.Caller.Scopes) {
				for _, c := range t.Columns {
					out.SQLTables[t.Name] = append(out.SQLTables[t.Name], c.Name)
				}
			}
			return out, nil
		})
}
