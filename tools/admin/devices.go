package admin

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/rbac"
	"netx/tools"
)

// File is a file to import.
type File struct {
	Path     string `json:"path"` // for the audit log, and for finding the files that it names
	Content  []byte `json:"content" required:"true" secret:"true"`
	Encoding string `json:"encoding,omitempty"`
}

// DeviceSettings is inventory.Settings on the wire.
type DeviceSettings struct {
	Name           *string `json:"name,omitempty"`
	Host           *string `json:"host,omitempty"`
	Platform       *string `json:"platform,omitempty"`
	Protocol       *string `json:"protocol,omitempty"`
	Username       *string `json:"username,omitempty"`
	Port           *int    `json:"port,omitempty"`
	Password       *string `json:"password,omitempty" secret:"true"`
	EnablePassword *string `json:"enable_password,omitempty" secret:"true"`
	PrivateKey     *string `json:"private_key,omitempty" secret:"true"`
	JumpHost       *string `json:"jump_host,omitempty" secret:"true"` // it may hold a password
	JumpUsername   *string `json:"jump_username,omitempty"`
	JumpPassword   *string `json:"jump_password,omitempty" secret:"true"`
	JumpPrivateKey *string `json:"jump_private_key,omitempty" secret:"true"`
	Encoding       *string `json:"encoding,omitempty"`
	LegacySSH      *bool   `json:"legacy_ssh,omitempty"`
	Area           *string `json:"area,omitempty"`
	Role           *string `json:"role,omitempty"`
	Tags           *string `json:"tags,omitempty"`
	Remark         *string `json:"remark,omitempty"`
}

// Selection is some devices.
type Selection struct {
	Selector string `json:"selector" required:"true"`
}

// SetDevices is the arguments of setDevices.
type SetDevices struct {
	Selection
	DeviceSettings
}

// RemoveDevices is the arguments of removeDevices.
type RemoveDevices struct {
	Selection
	Many bool `json:"many"`
}

// TrustDevice is the arguments and the result of trustDevice.
type TrustDevice struct {
	Device      string `json:"device" required:"true"`
	Fingerprint string `json:"fingerprint" required:"true"`
}

// DeviceCheck is one row of testDevices.
type DeviceCheck struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Prompt string `json:"prompt,omitempty"`
	TookMS int64  `json:"took_ms"`
	tools.Problem
}

func (g Group) deviceTools() []*tools.Tool {
	spec := func(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.DevicesAdmin} }
	return []*tools.Tool{
		tools.Define(spec("importDevices"), func(ctx context.Context, call *tools.Call, in File) (inventory.Imported, error) {
			imported, err := g.Inventory.Import(ctx, in.Content, in.Encoding, func(path string) ([]byte, error) {
				if !call.Local {
					return nil, fault.Denied("key_file_not_allowed", "An uploaded file can't name a key file on the server.").
						Hint("Run `netx import devices` on the server.")
				}
				return ReadKey(filepath.Dir(in.Path), path)
			})
			imported.Changes = imported.In(call.Lang)
			return imported, err
		}),
		tools.Define(spec("addDevice"), func(ctx context.Context, call *tools.Call, in DeviceSettings) (inventory.Changes, error) {
			changes, err := g.Inventory.Add(ctx, inventory.Settings(in))
			return changes.In(call.Lang), err
		}),
		tools.Define(spec("setDevices"), func(ctx context.Context, call *tools.Call, in SetDevices) (inventory.Changes, error) {
			changes, err := g.Inventory.Set(ctx, in.Selector, inventory.Settings(in.DeviceSettings))
			return changes.In(call.Lang), err
		}),
		tools.Define(spec("removeDevices"), func(ctx context.Context, call *tools.Call, in RemoveDevices) (inventory.Changes, error) {
			changes, err := g.Inventory.Remove(ctx, in.Selector, in.Many)
			return changes.In(call.Lang), err
		}),
		tools.Define(spec("trustDevice"), func(ctx context.Context, _ *tools.Call, in TrustDevice) (TrustDevice, error) {
			return in, g.Inventory.Trust(ctx, in.Device, in.Fingerprint)
		}),
		tools.Define(tools.Spec{Name: "testDevices", Scope: rbac.Exec}, g.testDevices),
	}
}

func (g Group) testDevices(ctx context.Context, call *tools.Call, in Selection) (tools.Reply, error) {
	checks, err := g.Devices.Test(ctx, call.Caller, in.Selector)
	rows, failed := make([]DeviceCheck, len(checks)), 0
	for i, c := range checks {
		rows[i] = DeviceCheck{c.Device.Name, c.Failure == nil, c.Prompt, c.Took.Milliseconds(), tools.Describe(c.Failure, call.Lang)}
		if c.Failure != nil {
			failed++
		}
	}
	reply := tools.Reply{Data: List[DeviceCheck]{rows}}
	if failed > 0 {
		reply.Failure = fault.Failed("device_test_failed", "%d of %d logins failed.", failed, len(rows)).Hint("Each failed row says why.")
	}
	return reply, err
}

// ReadKey reads a private key's file, whose path may start at dir or at ~.
func ReadKey(dir, path string) ([]byte, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 64<<10)) // more than any key, and what is cut won't parse as one
}
