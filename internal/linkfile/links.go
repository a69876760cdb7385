package linkfile

// FromLinks makes a File of links that came from somewhere other than a file.
func FromLinks(links []Link) *File {
	f := &File{index: map[string]int{}}
	for _, l := range links {
		l.ADevice, l.BDevice = f.device(l.ADevice, ""), f.device(l.BDevice, "")
		f.Links = append(f.Links, l)
	}
	return f
}
