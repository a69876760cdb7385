package app

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
)

// Config is the settings of every command. Each flag has a variable, NETX_ and its name.
type Config struct {
	DataDir     string `default:"./data" placeholder:"DIR" help:"Where netx keeps its database and keys."`
	DatabaseURL string `placeholder:"URL" help:"A PostgreSQL URL. Without one, netx uses SQLite in the data directory."`
	KeyFile     string `name:"master-key-file" placeholder:"FILE" help:"The master key that encrypts stored logins (<data>/auth/master_key)."`
	SkillsRoot  string `default:"./skills" placeholder:"DIR" help:"Skills on disk. They replace built-in ones of the same name."`
	TextFSMDir  string `name:"textfsm-dir" placeholder:"DIR" help:"TextFSM templates with an index, for commands that netx has no parser for."`
	Lang        string `default:"en" placeholder:"en|zh" help:"The language of descriptions and errors, unless a request asks for another."`
	Demo        bool   `help:"Work on a simulated network, kept in <data>-demo."`

	// MustExist makes Open refuse to begin a new installation.
	MustExist bool `kong:"-"`

	Exec ExecLimits `embed:"" prefix:"ne-exec-" group:"Limits"`

	StateOptions `embed:""`
	CheckOptions `embed:""`
}

// ExecLimits bounds a caller's commands.
type ExecLimits struct {
	MaxCommands int `default:"5" help:"Commands for each device in one call, up to 50."`
	MaxJobs     int `default:"3" help:"Jobs running at once for each caller."`
	Concurrency int `default:"64" help:"Devices at once, for a selector."`
	AsyncFrom   int `default:"4" name:"async-min-nes" help:"So many devices make a call a job; 0 for never."`
}

// Settle checks the settings, and points the demo at its own data.
func (c *Config) Settle() error {
	if e := c.Exec; e.MaxCommands < 1 || e.MaxCommands > 50 || e.MaxJobs < 1 || e.Concurrency < 1 || e.AsyncFrom < 0 {
		return errors.New("--ne-exec-max-commands must be 1 to 50, and the other --ne-exec limits positive")
	}
	c.Lang, _, _ = strings.Cut(c.Lang, ".") // a locale, such as zh_CN.UTF-8
	if c.Lang == "C" || c.Lang == "POSIX" {
		c.Lang = "en"
	}
	if i18n.Match(c.Lang, i18n.English) != i18n.Match(c.Lang, i18n.Chinese) {
		return errors.New("--lang must be en or zh")
	}
	if c.DataDir == "" {
		return errors.New("--data-dir is empty")
	}
	if !c.Demo {
		return nil
	}
	dir, err := filepath.Abs(c.DataDir)
	c.DataDir, c.DatabaseURL, c.KeyFile = dir+"-demo", "", ""
	return err
}

// Language is the default language.
func (c *Config) Language() i18n.Lang { return i18n.Match(c.Lang, i18n.English) }

// KeyPath is the master key's file.
func (c *Config) KeyPath() string {
	return cmp.Or(c.KeyFile, filepath.Join(c.DataDir, "auth", "master_key"))
}

// ServeConfig is the settings that only a server has.
type ServeConfig struct {
	Listen         string    `default:"127.0.0.1:8890" placeholder:"ADDR" help:"The address to serve on."`
	PublicURL      *url.URL  `placeholder:"URL" help:"The URL by which clients reach netx, as behind a reverse proxy."`
	AllowedHosts   []string  `placeholder:"NAME" help:"Other names by which clients reach netx."`
	TrustedProxies []Network `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For gives the client's address."`
	TLSCert        string    `placeholder:"FILE" and:"tls" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey         string    `placeholder:"FILE" and:"tls" help:"The certificate's private key."`
	TokenFile      string    `name:"auth-mcp-token-file" placeholder:"FILE" help:"The bootstrap token, created if missing (<data>/auth/mcp_token)."`

	AlarmSettings   `embed:""`
	FeedSettings    `embed:""`
	StateSettings   `embed:""`
	CheckSettings   `embed:""`
	ConsoleSettings `embed:""`
	OperateSettings `embed:""`
}

// Network is a prefix, or one address.
type Network struct{ netip.Prefix }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Network) UnmarshalText(text []byte) error {
	if addr, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	return n.Prefix.UnmarshalText(text)
}

func (c *ServeConfig) settle() error {
	u := c.PublicURL
	if u != nil && u.String() == "" {
		c.PublicURL = nil
	} else if u != nil && (u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.Path != "" && u.Path != "/") {
		return errors.New("--public-url must look like https://netx.example.com, with no path")
	}
	return nil
}

func prefixes(networks []Network) (all []netip.Prefix) {
	for _, n := range networks {
		all = append(all, n.Prefix)
	}
	return all
}

// TokenPath is the bootstrap token's file, unless a setting names another.
func (c *Config) TokenPath() string { return filepath.Join(c.DataDir, "auth", "mcp_token") }

// Installed refuses settings that lead to no installation, for a command that must not start a new one.
func (c *Config) Installed() error {
	path := filepath.Join(c.DataDir, db.File)
	if c.DatabaseURL != "" {
		path = c.KeyPath()
	}
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return c.notInstalled(i18n.M("%s is missing", path))
	}
	return err
}

func (c *Config) notInstalled(why i18n.Msg) error {
	return fault.NotFound("not_installed", "There is no netx installation in %s: %s.", c.Place(), why).
		Hint("Run the command in the server's directory, or give it the server's NETX_DATA_DIR, NETX_DATABASE_URL and NETX_MASTER_KEY_FILE. `netx import devices` or `netx serve` starts a new installation.")
}

// Place says where the installation is, for a person.
func (c *Config) Place() i18n.Msg {
	dir, err := filepath.Abs(c.DataDir)
	if err != nil {
		dir = c.DataDir
	}
	if c.DatabaseURL != "" {
		return i18n.M("%s and the PostgreSQL database of NETX_DATABASE_URL", dir)
	}
	return i18n.Msg{Literal: dir}
}
