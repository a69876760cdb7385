package sim

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

// A platform's format is sections, each a template of one node. A section starts with a line "== command", with other
// spellings after " == ". shared.txt defines templates for all of them.
//
//go:embed formats/*.txt
var formats embed.FS

type section = template.Template

// sections maps each platform's commands to their templates. It panics on a mistake, since they are built in.
var sections = sync.OnceValue(func() map[string]map[string]*section {
	shared := template.Must(template.New("").Funcs(template.FuncMap{
		"f": fmt.Sprintf, "repeat": strings.Repeat, "quote": strconv.Quote,
		"sum": func(a, b, c, d int) int { return a + b + c + d },
	}).ParseFS(formats, "formats/shared.txt"))
	all := map[string]map[string]*section{}
	for platform := range portNames {
		text, _ := formats.ReadFile("formats/" + platform + ".txt")
		if platform == "cisco_ios" || platform == "cisco_xe" {
			common, _ := formats.ReadFile("formats/ios.txt")
			text = append(text, common...)
		}
		all[platform] = map[string]*section{}
		for _, part := range strings.Split("\n"+string(text), "\n== ")[1:] {
			commands, body, _ := strings.Cut(part, "\n")
			t := template.Must(shared.New(platform + ": " + commands).Parse(body + "\n"))
			for command := range strings.SplitSeq(commands, " == ") {
				all[platform][command] = t
			}
		}
	}
	return all
})

// Output is what a router prints for a command, spelled in full, and whether it has that command.
func (w *Network) Output(router, command string) (string, bool) {
	n := w.node(router)
	t := sections()[n.Platform][command]
	if t == nil {
		return "", false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.settle()
	if _, ok := n.outputs[t]; !ok {
		var text strings.Builder
		if err := t.Execute(&text, n); err != nil {
			panic(err)
		}
		n.outputs[t] = strings.TrimRight(text.String(), "\n") + "\n"
	}
	return n.outputs[t], true
}

// Outputs is Output for each of a router's commands. Route tables make it as slow as the network is large.
func (w *Network) Outputs(router string) map[string]string {
	outputs := map[string]string{}
	for command := range sections()[w.node(router).Platform] {
		outputs[command], _ = w.Output(router, command)
	}
	return outputs
}
