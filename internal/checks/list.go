package checks

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/platform/vendors"
)

// Listing chooses a page of the catalog.
type Listing struct {
	Category, Vendor, Search, Difficulty string
	Sort                                 string // slug, label, category or difficulty
	Descending                           bool
	Cursor                               string // overrides Offset
	Offset, Limit                        int
	Lang                                 i18n.Lang
}

// Page is a page of the catalog.
type Page struct {
	Checks        []*Check
	Total, Offset int
	NextCursor    string // empty on the last page
}

// position is a script's place in an order. A cursor is that of the last one given, so it needs no script to remain.
type position struct {
	Order string `json:"o"`
	Key   string `json:"k"`
	Slug  string `json:"s"`
}

func (l Listing) position(c *Check) position {
	p := position{Order: l.order(), Slug: c.Slug}
	switch l.Sort {
	case "label":
		p.Key = strings.ToLower(c.In(l.Lang).Label)
	case "category":
		p.Key = c.Category
	case "difficulty":
		p.Key = strconv.Itoa(slices.Index(Difficulties, c.Difficulty))
	}
	return p
}

func (l Listing) order() string {
	order := l.Sort + " asc"
	if l.Descending {
		order = l.Sort + " desc"
	}
	if l.Sort == "label" {
		order += " " + l.Lang.String()
	}
	return order
}

func (l Listing) compare(c *Check, to position) int {
	p := l.position(c)
	order := cmp.Or(strings.Compare(p.Key, to.Key), strings.Compare(p.Slug, to.Slug))
	if l.Descending {
		return -order
	}
	return order
}

func (l Listing) wants(c *Check) bool {
	holds := func(part string, texts ...string) bool {
		return strings.Contains(strings.ToLower(strings.Join(texts, "\n")), strings.ToLower(strings.TrimSpace(part)))
	}
	ofVendor := func(id string) bool {
		if !slices.Contains(allPlatforms(), id) {
			return holds(l.Vendor, id)
		}
		p := vendors.ByID(id)
		return holds(l.Vendor, id, p.Vendor) || slices.Contains(p.Aliases, strings.ToLower(l.Vendor))
	}
	return (l.Category == "" || strings.EqualFold(l.Category, c.Category)) && (l.Difficulty == "" || l.Difficulty == c.Difficulty) &&
		(l.Vendor == "" || slices.ContainsFunc(c.Vendors, ofVendor)) && holds(l.Search, c.Slug, c.English.Label, c.Chinese.Label, c.Description)
}

// List returns a page.
func (c *Catalog) List(l Listing) (Page, error) {
	all := slices.DeleteFunc(slices.Clone(c.Checks), func(c *Check) bool { return !l.wants(c) })
	slices.SortFunc(all, func(a, b *Check) int { return l.compare(a, l.position(b)) })
	page := Page{Total: len(all), Offset: l.Offset}
	if l.Cursor != "" {
		var after position
		text, err := base64.RawURLEncoding.DecodeString(l.Cursor)
		if err != nil || json.Unmarshal(text, &after) != nil || after.Slug == "" {
			return page, fault.Invalid("invalid_cursor", "The cursor is not one that netx gave.").Hint("Pass next_cursor as it came, or leave it out to start again.")
		}
		if after.Order != l.order() {
			return page, fault.Invalid("invalid_cursor", "The cursor is for the order %q, not %q.", clip.Bytes(after.Order, 40), l.order()).
				Hint("Keep sort and order as they were, or leave the cursor out to start again.")
		}
		var present bool
		if page.Offset, present = slices.BinarySearchFunc(all, after, l.compare); present {
			page.Offset++
		}
	}
	start := min(page.Offset, len(all))
	if page.Checks = all[start:min(start+l.Limit, len(all))]; start+l.Limit < len(all) {
		text, _ := json.Marshal(l.position(all[start+l.Limit-1])) // strings always encode
		page.NextCursor = base64.RawURLEncoding.EncodeToString(text)
	}
	return page, nil
}
