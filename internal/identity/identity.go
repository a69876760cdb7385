// Package identity knows who is calling: users, their grants, API keys, logins and the bootstrap token.
//
// A caller holds what both its credential and its user hold. A change made by any process, a revocation
// above all, takes effect within a second. No credential is stored in a form that can be used.
package identity

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/selector"
	"netx/internal/vault"
	"netx/rbac"
)

const topic = "identity"

// Kinds is a set of kinds of credential. Each constant is the set of one.
type Kinds uint8

// The kinds of credential.
const (
	BootstrapToken Kinds = 1 << iota
	APIKey
	LoginToken
	OAuthToken
	InPerson // the command line or the console
)

// Caller is an authenticated user, acting through one credential.
type Caller struct {
	UserID     int64
	User       string
	Epoch      int64 // rises when the user's logins are ended
	Kind       Kinds
	Credential string // for the audit log: bootstrap, key:NAME, oauth:CLIENT, login, console or cli
	Owner      string // what owns this caller's jobs: two keys of one user don't share them
	Scopes     rbac.Scopes
	ExecLimit  selector.Selector // the devices that ne:exec reaches
}

// Service is the store of identities.
type Service struct {
	db        *db.DB
	log       *slog.Logger
	loginKey  []byte
	sessions  vault.Signer
	directory *db.Cached[*directory]
	bootstrap atomic.Pointer[tokenFile]
}

// Open returns the service, creating the first admin, who has no password, in a new database.
func Open(ctx context.Context, d *db.DB, v *vault.Vault, log *slog.Logger) (*Service, error) {
	s := &Service{db: d, log: log, loginKey: v.Derive("login tokens"), sessions: v.Signer("mcp sessions")}
	s.directory = db.NewCached(d, topic, s.loadDirectory)
	dir, err := s.directory.Get(ctx)
	if err != nil || len(dir.users) > 0 {
		return s, err
	}
	return s, d.Change(ctx, topic, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, insertUser+` ON CONFLICT DO NOTHING`, "admin", string(rbac.Admin), "", db.Now())
		return err
	})
}

// directory is every user and live key, as of one revision.
type directory struct {
	users  []*account // oldest first
	byID   map[int64]*account
	byName map[string]*account
	keys   map[string]*liveKey // by hash
}

type account struct {
	ID           int64     `db:"id"`
	Name         string    `db:"name"`
	Role         rbac.Role `db:"role"`
	PasswordHash string    `db:"password_hash"`
	Disabled     bool      `db:"disabled"`
	LoginEpoch   int64     `db:"login_epoch"`
	CreatedAt    db.Time   `db:"created_at"`
	Provided     bool      `db:"provided"`

	granted, revoked rbac.Scopes
	scopes           func() (rbac.Scopes, error)
}

func (s *Service) loadDirectory(ctx context.Context) (*directory, error) {
	dir := &directory{byID: map[int64]*account{}, byName: map[string]*account{}}
	// Grants are read after their users, and keys after both, so that none is missing for a row that is seen.
	if err := s.db.Select(ctx, &dir.users, `SELECT *, id IN (SELECT user_id FROM provider_users) AS provided FROM users ORDER BY id`); err != nil {
		return nil, err
	}
	for _, a := range dir.users {
		a.scopes = sync.OnceValues(func() (rbac.Scopes, error) { return rbac.Resolve(a.Role, a.granted, a.revoked) })
		dir.byID[a.ID], dir.byName[a.Name] = a, a
	}
	var grants []struct {
		UserID  int64  `db:"user_id"`
		Scope   string `db:"scope"`
		Allowed bool   `db:"allowed"`
	}
	if err := s.db.Select(ctx, &grants, `SELECT * FROM grants`); err != nil {
		return nil, err
	}
	for _, g := range grants {
		scope, err := rbac.Parse(g.Scope)
		if err != nil {
			return nil, err
		}
		if a := dir.byID[g.UserID]; a != nil && g.Allowed {
			a.granted |= scope
		} else if a != nil {
			a.revoked |= scope
		}
	}
	var err error
	dir.keys, err = s.loadKeys(ctx)
	return dir, err
}

// user finds an account by name. No name means the first admin who isn't disabled.
func (d *directory) user(name string) (*account, error) {
	if a := d.byName[strings.ToLower(name)]; a != nil {
		return a, nil
	}
	for _, a := range d.users {
		if name == "" && a.Role == rbac.Admin && !a.Disabled {
			return a, nil
		}
	}
	return nil, fault.NotFound("user_not_found", "There is no user %q.", name).Hint("`netx user list` shows the users.")
}

// InvalidToken is the code of every refusal of a token, so that none tells a stranger more than another.
const InvalidToken = "invalid_token"

// RefuseToken is the refusal of any token.
func RefuseToken() error {
	return fault.Unauthorized(InvalidToken, "The token is unknown, expired or revoked, or its user is disabled.").
		Hint("Ask an admin for a key: `netx token create --name NAME --scopes SCOPES`.")
}

func (a *account) caller(kind Kinds, credential, owner string, limit rbac.Scopes) (Caller, error) {
	if a == nil || a.Disabled {
		return Caller{}, RefuseToken()
	}
	held, err := a.scopes()
	return Caller{UserID: a.ID, User: a.Name, Epoch: a.LoginEpoch, Kind: kind, Credential: credential, Owner: owner, Scopes: held & limit.Implied()}, err
}

func (a *account) whole(kind Kinds, credential string) (Caller, error) {
	return a.caller(kind, credential, "user:"+strconv.FormatInt(a.ID, 10), rbac.All)
}

// Local is the caller for someone with access to the data directory: the named user, or the first admin.
func (s *Service) Local(ctx context.Context, name string) (Caller, error) {
	a, err := s.account(ctx, name)
	if err != nil {
		return Caller{}, err
	}
	if a.Disabled {
		return Caller{}, fault.Denied("user_disabled", "The user %q is disabled.", a.Name).Hint("Run `netx user enable %s`.", a.Name)
	}
	return a.whole(InPerson, "cli")
}

func (s *Service) account(ctx context.Context, name string) (*account, error) {
	dir, err := s.directory.Get(ctx)
	if err != nil {
		return nil, err
	}
	return dir.user(name)
}

// Authenticate finds the caller behind a bearer token: the bootstrap token, an API key or a login token.
// With a refusal, the caller still names the credential if it is a known one, for the audit log.
func (s *Service) Authenticate(ctx context.Context, token string) (Caller, error) {
	dir, err := s.directory.Get(ctx)
	if err != nil {
		return Caller{}, err
	}
	hash := hashToken(token) // compared only as hashes, so timing tells nothing about a token
	if key := dir.keys[hash]; key != nil {
		return s.keyCaller(ctx, dir, key)
	}
	if file := s.bootstrap.Load(); file != nil && file.holds(hash) {
		admin, err := dir.user("")
		if err != nil {
			return Caller{}, err
		}
		return admin.caller(BootstrapToken, "bootstrap", "bootstrap", file.scopes)
	}
	if !strings.HasPrefix(token, keyPrefix) {
		return s.loginCaller(ctx, token)
	}
	if dir, err = s.directory.Latest(ctx); err != nil { // a script uses a key as soon as it has made it
		return Caller{}, err
	}
	if key := dir.keys[hash]; key != nil {
		return s.keyCaller(ctx, dir, key)
	}
	return Caller{}, RefuseToken()
}

// Delegate is the caller for an app that a user, as of epoch, let act for them within limit.
func (s *Service) Delegate(ctx context.Context, userID, epoch int64, credential, owner string, limit rbac.Scopes) (Caller, error) {
	a, err := s.asOf(ctx, userID, epoch)
	if err != nil {
		return Caller{}, err
	}
	return a.caller(OAuthToken, credential, owner, limit)
}

// asOf finds the account that logged in at an epoch, unless its logins have been ended since.
func (s *Service) asOf(ctx context.Context, id, epoch int64) (*account, error) {
	dir, err := s.directory.Get(ctx)
	if err == nil && (dir.byID[id] == nil || dir.byID[id].LoginEpoch < epoch) { // another process is ahead of our copy
		dir, err = s.directory.Latest(ctx)
	}
	if err != nil {
		return nil, err
	}
	if a := dir.byID[id]; a != nil && a.LoginEpoch == epoch {
		return a, nil
	}
	return nil, RefuseToken()
}

func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

type callerKey struct{}

// NewContext returns a context that knows who is calling, for a hook whose answer depends on that.
func NewContext(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// FromContext returns who is calling, if anyone is.
func FromContext(ctx context.Context) (Caller, bool) {
	c, ok := ctx.Value(callerKey{}).(Caller)
	return c, ok
}
