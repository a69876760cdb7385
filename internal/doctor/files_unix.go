//go:build unix

package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"netx/i18n"
)

const littleSpace = 1 << 30

// Files checks the data directory's space and owners, and that those secrets that exist are private.
func Files(dataDir string, secrets ...string) []Finding {
	var found []Finding
	for _, path := range secrets {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o007 != 0 {
			found = append(found, Finding{"files", Failed, i18n.M("%s is open to every user of this machine.", path), i18n.M("Run chmod 600 on it.")})
		}
	}
	top, err := os.Stat(dataDir)
	if err != nil { // a replica may have none; on SQLite, the database's check reports it
		return found
	}
	owner := func(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }
	err = filepath.WalkDir(dataDir+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "lost+found" {
			return filepath.SkipDir
		}
		if info, err := entry.Info(); err == nil && owner(info) == 0 && owner(top) != 0 {
			found = append(found, Finding{"files", Failed, i18n.M("%s belongs to root, so the server can't use it.", path),
				i18n.M("Run chown -R %d on the data directory, and run netx commands as that user.", owner(top))})
			return filepath.SkipAll
		}
		return nil
	})
	if err != nil {
		found = append(found, Broken("files", err))
	}
	if len(found) == 0 {
		found = append(found, Passed("files", i18n.M("The data directory and the keys have sound owners and modes.")))
	}
	return append(found, space(dataDir))
}

func space(dir string) Finding {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return Broken("disk", err)
	}
	free := int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // the types differ by system
	f := Passed("disk", i18n.M("%d MB are free.", free>>20))
	if free < littleSpace {
		f.Status, f.Fix = Warning, i18n.M("Free some space, or shorten the retention settings. On a full disk netx records nothing, and so sends no command.")
	}
	if free < littleSpace/64 {
		f.Status = Failed
	}
	return f
}
