package schedule

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"netx/internal/db"
)

const claimPoll = 50 * time.Millisecond

// Claims gives each of very many names to one process at a time, which keeps it until another asks. It
// works in a command as in a server. PostgreSQL has room for a few thousand locks only, so a claim is a
// row, and one lock shows that the row's holder is alive.
type Claims struct {
	db *db.DB

	mu      sync.Mutex
	current *claimant
}

// A claimant is this process, for as long as it has or awaits a claim and keeps its lock.
type claimant struct {
	id     string
	lock   *db.Lock
	yields map[string]func() // by name; nil while the claim is awaited, and once it has been asked for
}

// NewClaims returns the claims on a database.
func NewClaims(d *db.DB) *Claims { return &Claims{db: d} }

// Claim waits until name is this process's. Later, yield is called at most once, in a goroutine of its
// own, if another process wants the name or this one has lost the database; release should soon follow.
func (c *Claims) Claim(ctx context.Context, name string, yield func()) (release func(), err error) {
	var me *claimant
	for {
		if me == nil {
			me, err = c.enter(ctx, name)
		}
		var mine bool
		if me != nil {
			mine, err = c.ask(ctx, me, name)
			if err != nil || me.lock.Held.Err() != nil {
				c.leave(me, name)
				me, mine = nil, false
			}
		}
		if err != nil {
			return nil, err
		}
		if mine {
			c.mu.Lock()
			me.yields[name] = yield
			c.mu.Unlock()
			return func() { c.leave(me, name) }, nil
		}
		Sleep(ctx, claimPoll) // the next step reports a context that has ended
	}
}

// enter returns nil if this process has yet to release an earlier claim on name.
func (c *Claims) enter(ctx context.Context, name string) (*claimant, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || c.current.lock.Held.Err() != nil {
		id := "claimant " + rand.Text()
		lock, err := c.db.Lock(context.WithoutCancel(ctx), id)
		if err != nil {
			return nil, err
		}
		c.current = &claimant{id, lock, map[string]func(){}}
		go c.attend(c.current)
	}
	if _, taken := c.current.yields[name]; taken {
		return nil, ctx.Err()
	}
	c.current.yields[name] = nil
	return c.current, nil
}

func (c *Claims) ask(ctx context.Context, me *claimant, name string) (bool, error) {
	var holder string
	err := c.db.Tx(ctx, func(tx *db.Tx) error {
		return tx.Get(ctx, &holder, `INSERT INTO claims (name, holder, waiting) VALUES (?, ?, '') ON CONFLICT (name) DO UPDATE
			SET waiting = CASE WHEN claims.waiting = '' AND claims.holder <> excluded.holder THEN excluded.holder ELSE claims.waiting END
			RETURNING holder`, name, me.id)
	})
	if err != nil || holder == me.id {
		return err == nil, err
	}
	return false, c.bury(ctx, holder)
}

// bury frees the claims of a holder, if it is dead.
func (c *Claims) bury(ctx context.Context, holder string) error {
	lock, err := c.db.TryLock(ctx, holder)
	if lock == nil {
		return err
	}
	defer lock.Release()
	_, err = c.db.Exec(ctx, `DELETE FROM claims WHERE holder = ?`, holder)
	return err
}

// Sweep frees what dead processes held and nobody has asked for since.
func (c *Claims) Sweep(ctx context.Context) error {
	var holders []string
	err := c.db.Select(ctx, &holders, `SELECT DISTINCT holder FROM claims`)
	for i := 0; err == nil && i < len(holders); i++ {
		err = c.bury(ctx, holders[i])
	}
	return err
}

// leave hands a name to the process that waits for it. If that fails, attend tries again.
func (c *Claims) leave(me *claimant, name string) {
	ctx, cancel := context.WithTimeout(me.lock.Held, 5*time.Second)
	defer cancel()
	if n, _ := c.db.Exec(ctx, `DELETE FROM claims WHERE name = ? AND holder = ? AND waiting = ''`, name, me.id); n == 0 {
		_, _ = c.db.Exec(ctx, `UPDATE claims SET holder = waiting, waiting = '' WHERE name = ? AND holder = ?`, name, me.id)
	}
	c.mu.Lock()
	delete(me.yields, name)
	c.mu.Unlock()
}

// attend passes on others' requests, until the claimant has nothing left.
func (c *Claims) attend(me *claimant) {
	defer me.lock.Release()
	for done := false; !done; {
		time.Sleep(claimPoll)
		var wanted []string
		_ = c.db.Select(me.lock.Held, &wanted, `SELECT name FROM claims WHERE holder = ? AND waiting > ''`, me.id) // they go on waiting
		c.mu.Lock()
		if me.lock.Held.Err() != nil {
			wanted = slices.Collect(maps.Keys(me.yields))
		}
		for _, name := range wanted {
			yield, known := me.yields[name]
			me.yields[name] = nil
			if !known { // it was handed over after this process had stopped waiting
				go c.leave(me, name)
			} else if yield != nil {
				go yield()
			}
		}
		if done = len(me.yields) == 0; done && c.current == me {
			c.current = nil
		}
		c.mu.Unlock()
	}
}
