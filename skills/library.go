package skills

import (
	"context"
	"log/slog"

	"netx/i18n"
)

type Library struct{ set Set }

func Open(root string, groupDirs []string, log *slog.Logger) *Library { return &Library{} }
func (l *Library) Current() *Set                                      { return &l.set }
func (l *Library) Watch(ctx context.Context) error                    { <-ctx.Done(); return nil }

type ToolArgs map[string][]string
type Problem struct {
	File string
	Line int
	Text i18n.Msg
}

func Check(root string, groupDirs []string, tools ToolArgs) []Problem { panic("not written yet") }
