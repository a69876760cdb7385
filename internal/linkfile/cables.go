package linkfile

import "netx/internal/parse"

// Cables is Links with each cable once. A row is no new cable if it repeats another's ports, from either
// end and in any spelling, or if it lacks a port and a row from the far end is left to pair it with.
// A cable is missing if any of its rows says so. Self-links are left out.
func (f *File) Cables() []Link {
	type end struct{ device, port string }
	var cables []Link
	known, unpaired := map[[2]end]int{}, map[[2]string][]int{}
	for _, l := range f.Links {
		if l.ADevice == l.BDevice {
			continue
		}
		a, b := end{l.ADevice, parse.PortKey(l.APort)}, end{l.BDevice, parse.PortKey(l.BPort)}
		whole, there, back := a.port != "" && b.port != "", [2]string{a.device, b.device}, [2]string{b.device, a.device}
		i, repeated := known[[2]end{a, b}]
		if waiting := unpaired[back]; !repeated && !whole && len(waiting) > 0 {
			i, repeated, unpaired[back] = waiting[0], true, waiting[1:]
		}
		if !repeated {
			if i, cables = len(cables), append(cables, l); !whole {
				unpaired[there] = append(unpaired[there], i)
			}
		}
		if cables[i].Missing = cables[i].Missing || l.Missing; a.port+b.port != "" {
			known[[2]end{a, b}], known[[2]end{b, a}] = i, i
		}
	}
	return cables
}
