package insight

import (
	"encoding/json"

	"netx/i18n"
	"netx/tools"
)

// Paging is the arguments that choose a part of a list.
type Paging struct {
	Offset int `json:"offset,omitempty" min:"0" max:"1000000" doc:"Items to skip: the next_offset of the last answer."`
	Limit  int `json:"limit,omitempty" min:"1" max:"10000" doc:"Items to give. If left out, as many as fit in 9.5 KB."`
}

// end is how many items must be at hand to fill the page.
func (p Paging) end() int {
	if p.Limit == 0 {
		return p.Offset + tools.Budget/len(`{"device":"a"},`)
	}
	return p.Offset + p.Limit
}

// Listing is a part of a list.
type Listing struct {
	More
	Items []json.RawMessage `json:"items"`
}

// envelopeRoom is kept for the envelope, and for saying that an answer is partial.
const envelopeRoom = 300

// room is how many bytes are left for items beside the rest of an answer.
func room(answer any) int {
	text, _ := tools.Marshal(answer) // plain fields always encode
	return tools.Budget - envelopeRoom - len(text)
}

// list gives the page of total items.
func (p Paging) list(call *tools.Call, room, total int, item func(i int) any) (Listing, error) {
	l := Listing{Items: []json.RawMessage{}}
	i := p.Offset
	for ; i < min(total, p.end()); i++ {
		text, err := tools.Marshal(item(i))
		if err != nil {
			return l, err
		}
		if room -= len(text) + 1; room < 0 && p.Limit == 0 && i > p.Offset {
			break
		}
		l.Items = append(l.Items, text)
	}
	l.More = more(call, p.Offset, len(l.Items), total)
	return l, nil
}

// More says that an answer is partial, and how to get the rest.
type More struct {
	NextOffset int    `json:"next_offset,omitempty"`
	Next       string `json:"next,omitempty"`
}

func more(call *tools.Call, offset, given, total int) More {
	if offset+given >= total {
		return More{}
	}
	return More{offset + given, call.T(i18n.M("Partial: %d of %d items. Call again with offset=%d, or ask more narrowly.", given, total, offset+given))}
}

// fits reports whether an answer keeps to the default size.
func fits(answer any) bool { return room(answer) >= 0 }

// trim shortens a list of an answer until that fits, or one item is left.
func trim[T any](answer any, list *[]T) {
	all := *list
	*list = all[:0]
	*list = all[:tools.Within(all, room(answer))]
}
