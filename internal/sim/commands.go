package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// lookUp finds the command that a line abbreviates, and applies the line's pipes to its output.
func (r *Running) lookUp(line string) (cmd, text string, ok bool) {
	if cmd, text, ok = r.find(line); ok {
		return cmd, text, true
	}
	stages := strings.Split(line, "|")
	if cmd, text, ok = r.find(stages[0]); !ok {
		return "", "", false
	}
	for _, stage := range stages[1:] {
		switch verb, word, _ := strings.Cut(strings.TrimSpace(stage), " "); verb {
		case "no-more":
		case "include", "match":
			word = strings.NewReplacer(`"`, "", `\`, "").Replace(word)
			text = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(l string) bool { return !strings.Contains(l, word) }), "")
		default:
			return "", "", false
		}
	}
	return cmd, text, true
}

// fromNetwork stands for an output that is rendered when it is asked for.
const fromNetwork = "\x00"

func (r *Running) find(line string) (cmd, text string, ok bool) {
	if cmd, text, ok = r.spellOut(line); ok && text == fromNetwork {
		text, ok = r.router.network.Output(r.router.Name, cmd)
	}
	return cmd, text, ok
}

func (r *Running) spellOut(line string) (cmd, text string, ok bool) {
	typed := strings.Fields(line)
	r.mu.Lock()
	defer r.mu.Unlock()
	cmd = strings.Join(typed, " ")
	if text, ok = r.outputs[cmd]; ok {
		return cmd, text, true
	}
	found := 0
	for full, output := range r.outputs {
		if slices.EqualFunc(typed, strings.Fields(full), abbreviates) {
			cmd, text = full, output
			found++
		}
	}
	return cmd, text, found == 1
}

// abbreviates holds for the start of a keyword, but not for the start of an address or a number.
func abbreviates(typed, word string) bool {
	return typed == word || strings.HasPrefix(word, strings.ToLower(typed)) && !strings.ContainsAny(typed, "0123456789")
}

// help lists the words that may follow a line.
func (r *Running) help(line string) string {
	typed := strings.Fields(line)
	next := map[string]string{}
	r.locked(func() {
		for full := range r.outputs {
			words := strings.Fields(full)
			switch {
			case len(words) < len(typed) || !slices.EqualFunc(typed, words[:len(typed)], abbreviates):
			case len(words) == len(typed):
				next["<cr>"] = ""
			default:
				next[words[len(typed)]] = "Information about " + strings.Join(words[min(1, len(typed)):len(typed)+1], " ")
			}
		}
	})
	if len(next) == 0 {
		return r.dialect.unknown
	}
	var b strings.Builder
	for _, word := range slices.Sorted(maps.Keys(next)) {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("  %-22s %s", word, next[word]), " "))
	}
	return b.String()
}
