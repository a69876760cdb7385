package inventory

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/ssh"

	"netx/i18n"
	"netx/internal/platform/vendors"
	"netx/internal/redact"
	"netx/internal/selector"
	"netx/internal/terminal"
)

const (
	maxName = 128
	maxText = 500
)

// Settings are the values to give a device. A nil one stays as it is, and an empty one is cleared.
type Settings struct {
	Name, Host, Platform, Protocol, Username *string
	Port                                     *int
	Password, EnablePassword, PrivateKey     *string
	JumpHost                                 *string // [user[:password]@]host[:port]
	JumpUsername, JumpPassword               *string
	JumpPrivateKey                           *string
	Encoding                                 *string
	LegacySSH                                *bool
	Area, Role, Tags, Remark                 *string
}

// problem is a setting that can't be used, under its column's name. It quotes no value: a stray or missing
// separator can put a password in any column.
type problem struct {
	column      string
	cause, hint i18n.Msg
}

func take[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// apply changes d and sec, and checks the outcome.
func (s Settings) apply(d *Device, sec *secrets) *problem {
	for field, value := range map[*string]*string{
		&d.Name: s.Name, &d.Host: s.Host, &d.PlatformID: s.Platform, &d.Username: s.Username, &d.Encoding: s.Encoding,
		&d.Area: s.Area, &d.Role: s.Role, &d.Remark: s.Remark,
	} {
		take(field, value)
		*field = strings.TrimSpace(*field)
	}
	take(&d.LegacySSH, s.LegacySSH)
	take(&sec.Password, s.Password)
	take(&sec.EnablePassword, s.EnablePassword)
	take(&sec.PrivateKey, s.PrivateKey)
	if s.Tags != nil {
		d.Tags.V = splitTags(*s.Tags)
	}
	d.NameKey, d.Encoding = strings.ToLower(d.Name), strings.ToLower(d.Encoding)
	if p := s.splitPlatform(d); p != nil {
		return p
	}
	if p := cmp.Or(checkTexts(d), s.applyAddress(d), s.applyJump(d, sec)); p != nil {
		return p
	}
	p := vendors.ByID(d.PlatformID)
	if p == nil {
		return &problem{"platform", i18n.M("The value is not a platform."), i18n.M("Choose from: %s.", strings.Join(vendors.IDs(), ", "))}
	}
	d.PlatformID = p.ID
	if !terminal.KnownEncoding(d.Encoding) {
		return &problem{"encoding", i18n.M("The value is not an encoding."), i18n.M("Leave it empty for UTF-8, or give one such as gb18030.")}
	}
	return checkLogin(d, sec)
}

// splitPlatform reads Netmiko's ids that hold the protocol too, such as cisco_ios_telnet.
func (s *Settings) splitPlatform(d *Device) *problem {
	for _, protocol := range []string{SSH, Telnet} {
		id, ok := strings.CutSuffix(strings.ToLower(d.PlatformID), "_"+protocol)
		if !ok {
			continue
		}
		if s.Protocol != nil && *s.Protocol != "" && !strings.EqualFold(strings.TrimSpace(*s.Protocol), protocol) {
			return &problem{"protocol", i18n.M("The platform gives another protocol."), i18n.M("Give the protocol once.")}
		}
		d.PlatformID, s.Protocol = id, &protocol
	}
	return nil
}

func splitTags(text string) []string {
	var tags []string
	for tag := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|，；、", r) || unicode.IsSpace(r) }) {
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func checkTexts(d *Device) *problem {
	if d.Name == "" {
		return &problem{"name", i18n.M("The name is empty."), i18n.M("Give each device a name of its own, such as its host name.")}
	}
	if !selector.CanName(d.Name) {
		return &problem{"name", i18n.M("No selector could name this device."), i18n.M("Use a name that has no comma, =, * or ?, and doesn't start with ! or #.")}
	}
	d.Remark = redact.Mask(nil, strings.Join(strings.Fields(d.Remark), " ")) // or a search could spell a password out
	for _, f := range []struct {
		column, value string
		limit         int
	}{
		{"name", d.Name, maxName}, {"username", d.Username, maxName}, {"area", d.Area, maxName}, {"role", d.Role, maxName},
		{"tags", strings.Join(d.Tags.V, ","), maxText}, {"remark", d.Remark, maxText},
	} {
		if utf8.RuneCountInString(f.value) > f.limit || strings.ContainsFunc(f.value, unicode.IsControl) {
			return &problem{f.column, i18n.M("The value is too long, or holds a line break or another control character."),
				i18n.M("Use one line of at most %d characters.", f.limit)}
		}
	}
	return nil
}

var usualPort = map[string]int{SSH: 22, Telnet: 23}

func (s Settings) applyAddress(d *Device) *problem {
	if s.Protocol != nil {
		if d.Port == usualPort[d.Protocol] { // it follows the protocol
			d.Port = 0
		}
		d.Protocol = strings.ToLower(strings.TrimSpace(*s.Protocol))
	}
	take(&d.Port, s.Port)
	if d.Protocol = cmp.Or(d.Protocol, SSH); usualPort[d.Protocol] == 0 {
		return &problem{"protocol", i18n.M("The value is not a protocol."), i18n.M("Choose from: %s.", "ssh, telnet")}
	}
	host, port, p := splitAddress("host", d.Host)
	if p != nil {
		return p
	}
	if port != 0 && s.Port != nil && *s.Port != 0 && port != *s.Port {
		return &problem{"port", i18n.M("The host gives another port."), i18n.M("Give the port once.")}
	}
	d.Host, d.Port = host, cmp.Or(port, d.Port, usualPort[d.Protocol])
	if d.Port < 1 || d.Port > 65535 {
		return &problem{"port", i18n.M("The value is not a port."), i18n.M("Give a number from 1 to 65535, or none for the usual one.")}
	}
	return nil
}

// hostName needs a letter in its last label, so that a mistyped address isn't taken for a name.
var hostName = regexp.MustCompile(`^([a-z0-9_][a-z0-9_-]*\.)*([a-z0-9_][a-z0-9_-]*)?[a-z][a-z0-9_-]*\.?$`)

func canonicalHost(host string) string {
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return addr.Unmap().String()
	}
	return strings.ToLower(host)
}

// splitAddress reads host or host:port. The port is zero if there is none.
func splitAddress(column, text string) (string, int, *problem) {
	host, port := text, uint64(0)
	if h, p, err := net.SplitHostPort(text); err == nil {
		if port, err = strconv.ParseUint(p, 10, 16); err == nil {
			host = h
		}
	}
	host = canonicalHost(host)
	if _, err := netip.ParseAddr(host); err != nil && (len(host) > 253 || !hostName.MatchString(host)) {
		// Not quoted: a shifted column or a user:password@ form would put a password here.
		return "", 0, &problem{column, i18n.M("The value is not an IP address or a host name."),
			i18n.M("Give one such as 192.0.2.1, 2001:db8::1 or r1.example.net, with no prefix length or leading zeros.")}
	}
	return host, int(port), nil
}

func (s Settings) applyJump(d *Device, sec *secrets) *problem {
	if s.JumpUsername != nil {
		d.JumpUsername = strings.TrimSpace(*s.JumpUsername)
	}
	take(&sec.JumpPassword, s.JumpPassword)
	take(&sec.JumpPrivateKey, s.JumpPrivateKey)
	if s.JumpHost == nil {
		return nil
	}
	address := strings.TrimPrefix(strings.TrimSpace(*s.JumpHost), "ssh://")
	if address == "" {
		d.JumpHost, d.JumpPort, d.JumpUsername, sec.JumpPassword, sec.JumpPrivateKey = "", 0, "", "", ""
		return nil
	}
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		user, password, _ := strings.Cut(address[:at], ":")
		d.JumpUsername, sec.JumpPassword, address = user, cmp.Or(password, sec.JumpPassword), address[at+1:]
	}
	host, port, p := splitAddress("jump_host", address)
	d.JumpHost, d.JumpPort = host, cmp.Or(port, 22)
	return p
}

func checkLogin(d *Device, sec *secrets) *problem {
	if d.Username == "" && d.Protocol == SSH {
		return &problem{"username", i18n.M("The user name is empty."), i18n.M("Give the account that netx logs in with; a read-only one is enough.")}
	}
	if sec.Password == "" && (sec.PrivateKey == "" || d.Protocol == Telnet) {
		return &problem{"password", i18n.M("There is no password."), i18n.M("Give a password or, for SSH, a key file.")}
	}
	for _, f := range [][2]string{{"password", sec.Password}, {"enable_password", sec.EnablePassword}, {"jump_password", sec.JumpPassword}} {
		// Telnet and enable type a password, so a line break in one would start a command.
		if len(f[1]) > maxText || strings.ContainsFunc(f[1], unicode.IsControl) {
			return &problem{f[0], i18n.M("The value is too long, or holds a line break or another control character."),
				i18n.M("Use one line of at most %d characters.", maxText)}
		}
	}
	return cmp.Or(checkKey("key_file", sec.PrivateKey, sec.Password), checkKey("jump_key_file", sec.JumpPrivateKey, sec.JumpPassword))
}

func checkKey(column, key, passphrase string) *problem {
	if key == "" {
		return nil
	}
	_, err := ssh.ParseRawPrivateKey([]byte(key))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); err == nil || locked && passphrase != "" {
		return nil
	}
	return &problem{column, i18n.M("The file is not an SSH private key, or it is encrypted and there is no password."),
		i18n.M("Give the private half, in OpenSSH or PEM form. For an encrypted key, give its passphrase as the password.")}
}

// overlay takes the values that newer gives.
func (s *Settings) overlay(newer Settings) {
	for field, value := range reflect.ValueOf(newer).Fields() {
		if !value.IsNil() {
			reflect.ValueOf(s).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
}
