package workspace

import (
	"context"
	"encoding/json"

	"netx/i18n"
	"netx/internal/workspace"
	"netx/tools"
)

// kind declares the tools of one kind of item.
type kind[T any] struct {
	Group
	of   workspace.Kind[T]
	noun i18n.Msg // with its article
}

// Answer is an item, and its warnings in the caller's language. Its JSON is one flat object.
type Answer[T any] struct {
	workspace.Item[T]
	Warnings []string
}

// MarshalJSON implements json.Marshaler.
func (a Answer[T]) MarshalJSON() ([]byte, error) {
	item, err := a.Item.MarshalJSON()
	if err != nil || a.Warnings == nil {
		return item, err
	}
	warnings, err := json.Marshal(a.Warnings)
	return append(append(append(item[:len(item)-1], `,"warnings":`...), warnings...), '}'), err
}

func answer[T any](call *tools.Call, item workspace.Item[T]) Answer[T] {
	a := Answer[T]{Item: item}
	for _, w := range item.Warnings {
		a.Warnings = append(a.Warnings, call.T(w))
	}
	return a
}

func (k kind[T]) name(verb string) string { return verb + "_" + string(k.of) }

func (k kind[T]) create(description i18n.Msg) *tools.Tool {
	return tools.DefineWrite(adds(k.name("create"), description), tools.Creating,
		func(ctx context.Context, call *tools.Call, _ none, apply func(*T) error) (Answer[T], error) {
			var fields T
			if err := apply(&fields); err != nil {
				return Answer[T]{}, err
			}
			item, err := k.of.Create(ctx, k.Store.Of(call.Caller), fields)
			return answer(call, item), refusal(k.name("create"), err)
		})
}

func (k kind[T]) get() *tools.Tool {
	return tools.Define(reads(k.name("get"), i18n.M("Get %s in full.", k.noun)), func(ctx context.Context, call *tools.Call, in byID) (Answer[T], error) {
		item, err := k.of.Get(ctx, k.Store.Of(call.Caller), in.ID)
		return answer(call, item), err
	})
}

type byVersion struct {
	byID
	Version int64 `json:"version" required:"true" doc:"The version that you last read. If the item has changed since, the update is refused."`
}

func (k kind[T]) update() *tools.Tool {
	description := i18n.M("Change %s. Only the fields that you name change; an empty text or list clears one.", k.noun)
	return tools.DefineWrite(alters(k.name("update"), description), tools.Changing,
		func(ctx context.Context, call *tools.Call, key byVersion, apply func(*T) error) (Answer[T], error) {
			item, err := k.of.Update(ctx, k.Store.Of(call.Caller), key.ID, key.Version, apply)
			return answer(call, item), err
		})
}

func (k kind[T]) delete() *tools.Tool {
	description := i18n.M("Delete %s, with all that belongs to it. restore_item undoes this for 30 days.", k.noun)
	return define(k.Group, alters(k.name("delete"), description), func(ctx context.Context, w *workspace.Space, in byID) (workspace.Moved, error) {
		return k.of.Delete(ctx, w, in.ID)
	})
}

// listInput is a struct that embeds a filter and the paging. Go can't embed a type parameter, so each list spells its own.
type listInput interface {
	workspace.Filter
	Paged() workspace.Paging
}

func list[In listInput, T any](k kind[T], name string, description i18n.Msg) *tools.Tool {
	return define(k.Group, reads(name, description), func(ctx context.Context, w *workspace.Space, in In) (workspace.Page[workspace.Item[T]], error) {
		return k.of.List(ctx, w, in, in.Paged())
	})
}
