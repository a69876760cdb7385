package console

import "netx/server"

// Paths lists the address of each page that a signed-in user can open, as a pattern of http.ServeMux.
func Paths() (paths []string) {
	for _, p := range (&console{server: &server.Server{}}).pages() {
		if !p.public && !p.bare {
			paths = append(paths, p.path)
		}
	}
	return paths
}
