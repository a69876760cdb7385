package ops

import (
	"context"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/tools"
)

type neQuery struct {
	Keyword string `json:"keyword" doc:"Part of an id, name, label or address, in any case."`
	Paging
}

// listedNE is an NE without the columns that only getNmsNe gives. A nil field here hides the NE's own.
type listedNE struct {
	*alarm.NE
	Name       *string `json:"ne_name,omitempty"`
	Vendor     *string `json:"vendor,omitempty"`
	SourceType *string `json:"source_type,omitempty"`
	FirstSeen  *string `json:"first_seen_at,omitempty"`
	Raw        *string `json:"raw_json,omitempty"`
}

type nePage struct {
	Health
	tools.Page[listedNE]
}

func (g *Alarms) queryNmsNeInventory() *tools.Tool {
	return tools.Define(alarmSpec("queryNmsNeInventory",
		i18n.M("Search all known devices: those of the network management system, and those that netx logs in to, which have a managed_ne_id. Each record is as of its last_seen_at.")),
		func(ctx context.Context, call *tools.Call, in neQuery) (out nePage, err error) {
			dir, err := g.Store.Directory(ctx)
			if err != nil {
				return out, err
			}
			found := dir.Search(in.Keyword)
			if out.Page, err = fitPage(call, in.Paging, func(offset, limit int) (items []listedNE, total int, err error) {
				for _, ne := range tools.Cut(found, offset/limit+1, limit) {
					items = append(items, listedNE{NE: ne, Name: listedName(ne)})
				}
				return items, len(found), nil
			}); err != nil {
				return out, err
			}
			out.Health, err = g.Health(ctx, call)
			return out, err
		})
}

type neDetail struct {
	alarm.NE
	Health
}

func (g *Alarms) getNmsNe() *tools.Tool {
	return tools.Define(alarmSpec("getNmsNe", i18n.M("Get one device's whole inventory record. A name that fits none or several gives candidates.")),
		func(ctx context.Context, call *tools.Call, in getInput) (out neDetail, err error) {
			if out.NE, err = g.Store.NE(ctx, in.NeID); err != nil {
				return out, err
			}
			out.Health, err = g.Health(ctx, call)
			return out, err
		})
}
