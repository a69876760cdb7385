//go:build !unix

package doctor

import "netx/i18n"

// Files says that it checks nothing on this system.
func Files(dataDir string, _ ...string) []Finding {
	return []Finding{{"files", Warning, i18n.M("Free space and file permissions are not checked on this system."),
		i18n.M("See that only netx's account can read %s.", dataDir)}}
}
