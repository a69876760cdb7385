package linkfile

import "strings"

// Names reports whether the file has a device of this name.
func (f *File) Names(name string) bool {
	i := f.Index(name)
	return i >= 0 && i < len(f.Devices) && strings.EqualFold(f.Devices[i].Name, name)
}
