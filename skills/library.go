package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// A save is several events, and for a moment the file may be gone. They get time to settle,
	// but a stream of them can't put off the reading for ever.
	settle, longestSettle = 100 * time.Millisecond, 400 * time.Millisecond
	// No event tells that the root's path has come to lead elsewhere, so it is looked up this often.
	rootCheck = 250 * time.Millisecond
)

// Library is the built-in skills, overlaid with those on disk.
type Library struct {
	root      string
	groupDirs []string
	log       *slog.Logger
	current   atomic.Pointer[Set]
	load      func() // adds the built-in skills, which most commands never need

	// Only Open, then load, and then Watch, touch these.
	builtIn, disk *scan
	logged        map[string]bool
}

// Open reads the skills on disk, and logs those that are broken. A missing root is fine.
func Open(root string, groupDirs []string, log *slog.Logger) *Library {
	l := &Library{root: root, groupDirs: groupDirs, log: log, builtIn: &scan{}, disk: &scan{}}
	l.reload(nil)
	l.load = sync.OnceFunc(func() {
		l.builtIn = scanBuiltIn(groupDirs)
		l.publish()
	})
	return l
}

// Current returns the skills as they are now. The pointer changes only when their content does.
func (l *Library) Current() *Set {
	l.load()
	return l.current.Load()
}

func (l *Library) reload(watch func(string)) {
	l.disk = scanDisk(l.root, l.groupDirs, l.disk.skills, watch)
	l.publish()
}

func (l *Library) publish() {
	logged := map[string]bool{}
	for _, p := range slices.Concat(l.builtIn.problems, l.disk.problems) {
		key := fmt.Sprint(p.File, p.Line, p.Text)
		if !l.logged[key] {
			l.log.Warn("skill problem", "file", p.File, "line", p.Line, "problem", p.Text.String())
		}
		logged[key] = true
	}
	l.logged = logged
	next := overlay(l.builtIn, l.disk)
	if now := l.current.Load(); now == nil || !slices.EqualFunc(now.Skills, next.Skills, sameSkill) {
		l.current.Store(next)
	}
}

// overlay lets a later scan's skills replace an earlier one's of the same name.
func overlay(scans ...*scan) *Set {
	byName := map[string]*Skill{}
	for _, s := range scans {
		for _, skill := range s.skills {
			byName[skill.Name] = skill
		}
	}
	return &Set{slices.SortedFunc(maps.Values(byName), func(a, b *Skill) int { return strings.Compare(a.Name, b.Name) })}
}

// Watch keeps the library in step with the disk until ctx ends, and then returns nil. Call it once.
// Where the system has no file watches left, it says so in the log and reads the disk at intervals.
func (l *Library) Watch(ctx context.Context) error {
	l.load()
	ticker := time.NewTicker(rootCheck)
	defer ticker.Stop()
	warned := false
	for ctx.Err() == nil {
		if err := l.reloadAndWait(ctx, ticker.C); err != nil {
			if !warned {
				l.log.Warn("skills can't be watched, and are polled instead", "root", l.root, "error", err)
			}
			warned = true
			select {
			case <-ctx.Done():
			case <-time.After(2 * rootCheck):
			}
		}
	}
	return nil
}

// reloadAndWait reads the disk, and returns when it may have changed. Each reading has a watcher of its
// own, which watches a folder before it is listed: no change is missed, and no stale watch is kept.
func (l *Library) reloadAndWait(ctx context.Context, tick <-chan time.Time) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		l.reload(nil)
		return err
	}
	defer watcher.Close()
	root, _ := os.Stat(l.root) // nil while there is none
	l.reload(func(name string) {
		if e := watcher.Add(filepath.Join(l.root, name)); e != nil && !errors.Is(e, fs.ErrNotExist) && !errors.Is(e, fs.ErrPermission) {
			err = e
		}
	})
	if err != nil {
		return err
	}
	var settled, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-settled:
			return nil
		case <-overdue:
			return nil
		case <-watcher.Events:
		case <-watcher.Errors: // events were lost
		case <-tick:
			if now, _ := os.Stat(l.root); now == nil && root == nil || os.SameFile(now, root) {
				continue
			}
		}
		settled = time.After(settle)
		if overdue == nil {
			overdue = time.After(longestSettle)
		}
	}
}
