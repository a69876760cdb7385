package cliguard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"netx/internal/fault"
	"netx/internal/platform"
)

// pipe is the stages of a command, sorted by where they run.
type pipe struct {
	formats []string // for the router, spelled from the grammar
	filters []filter // for netx
	help    string   // how a help request ends
	plain   string   // the first filter's word, if the router could apply it as well
	size    int      // of all patterns, compiled
}

// sent is what follows the arguments on the router's line.
func (p *pipe) sent(g *platform.Grammar, args string) string {
	line := ""
	for _, f := range p.formats {
		line += " | " + f
	}
	// The filter runs again in netx, so the router's only saves sending a large table.
	if line == "" && p.help == "" && p.plain != "" && matchesAny(g.Tables, keywords(args)) {
		return " | " + g.Stages[0].Name + " " + p.plain
	}
	return line + p.help
}

// unsafeFilter finds what the caller must have meant as a redirection or a second command.
var unsafeFilter = regexp.MustCompile(`;.|&&| &| >+ *[^ ]`)

func parsePipe(g *platform.Grammar, parts []string, help bool) (pipe, error) {
	var p pipe
	if help {
		p.help = " ?"
	}
	for i, part := range parts {
		part = strings.Trim(part, " ")
		blanked, _ := bare(g, part)
		if unsafeFilter.MatchString(blanked) || g.Redirects && strings.Contains(blanked, ">") ||
			strings.Contains(part, "`") || strings.Contains(part, "$(") {
			return p, fault.Invalid(codeChars, "A pipe stage would chain a command, write a file or reach a shell.").
				Hint("Send each command on its own. To match > ; or &, put the pattern in double quotes.")
		}
		asking := help && i == len(parts)-1
		if asking && part == "" {
			p.help = " | ?"
			break
		}
		name, args, _ := strings.Cut(part, " ")
		stage, err := findStage(g, name)
		if err != nil {
			return p, err
		}
		if asking {
			p.help = " | " + stage.Name + " ?"
			break
		}
		if err := p.add(g, stage, strings.TrimLeft(args, " ")); err != nil {
			return p, err
		}
	}
	if help {
		p.filters = nil // they would hide the router's list
	}
	return p, nil
}

// findStage resolves a name as the platform would: in full, or as an abbreviation of one stage alone.
func findStage(g *platform.Grammar, name string) (*platform.Stage, error) {
	lower := strings.ToLower(name)
	var found *platform.Stage
	var meanings []string
	for i, s := range g.Stages {
		if s.Name == lower {
			return &g.Stages[i], nil
		}
		if strings.HasPrefix(s.Name, lower) {
			found, meanings = &g.Stages[i], append(meanings, s.Name)
		}
	}
	for _, rival := range g.Rivals {
		if strings.HasPrefix(rival, lower) {
			meanings = append(meanings, rival)
		}
	}
	var cause fault.Draft
	switch {
	case name == "":
		cause = fault.Invalid(codePipe, "A pipe stage is empty.")
	case found == nil:
		cause = fault.Invalid(codePipe, "%q is not a pipe stage that netx allows on this platform.", clip(name))
	case len(meanings) > 1:
		cause = fault.Invalid(codePipe, "On this platform the pipe stage %q could mean %s.", name, strings.Join(meanings, ", "))
	default:
		return found, nil
	}
	return nil, cause.Hint("Use one of: %s. For alternatives in a pattern, write \"a|b\" with the quotes.", stageNames(g))
}

func stageNames(g *platform.Grammar) string {
	names := make([]string, len(g.Stages))
	for i, s := range g.Stages {
		names[i] = s.Name
		if forms := slices.DeleteFunc(slices.Clone(s.Forms), func(f string) bool { return strings.Contains(f, " ") }); len(forms) > 0 {
			names[i] += " " + strings.Join(forms, "/")
		}
	}
	return strings.Join(names, ", ")
}

func (p *pipe) add(g *platform.Grammar, s *platform.Stage, args string) error {
	switch {
	case s.Kind == platform.Select:
		return p.addSelection(g, s, args)
	case s.Kind == platform.Format:
		return p.addFormat(g, s, args)
	case s.Kind == platform.Last:
		n, ok := s.Lines, true
		if args != "" {
			n, ok = number(args)
		}
		if !ok {
			return needsNumber(s.Name)
		}
		p.filters = append(p.filters, func(lines []string) []string { return lines[max(0, len(lines)-n):] })
	case args != "":
		return badArgument(g, s, args)
	case s.Kind == platform.Count:
		p.filters = append(p.filters, func(lines []string) []string { return total(s.Total, len(lines)) })
	case s.Kind == platform.NonZero:
		p.filters = append(p.filters, func(lines []string) []string { return slices.DeleteFunc(lines, allZero) })
	}
	return nil
}

func (p *pipe) addFormat(g *platform.Grammar, s *platform.Stage, args string) error {
	if len(p.filters) > 0 && !g.FormatsComeFirst {
		return fault.Invalid(codePipe, "%s runs on the router, so it can't follow a filter, which runs in netx.", s.Name).
			Hint("Put \"| %s\" first.", s.Name)
	}
	if s.Forms == nil && args == "" {
		p.formats = append(p.formats, s.Name)
		return nil
	}
	given := strings.Fields(strings.ToLower(args))
	for _, form := range s.Forms {
		if slices.EqualFunc(strings.Fields(form), given, strings.HasPrefix) {
			p.formats = append(p.formats, s.Name+" "+form)
			return nil
		}
	}
	return badArgument(g, s, args)
}

func badArgument(g *platform.Grammar, s *platform.Stage, args string) error {
	return fault.Invalid(codePipe, "netx doesn't take %q after the pipe stage %s.", clip(args), s.Name).
		Hint("Use one of: %s. Put a pattern in double quotes if it has spaces or starts with a dash.", stageNames(g))
}

func number(s string) (int, bool) {
	n, err := strconv.ParseUint(s, 10, 31)
	return int(n), err == nil
}

func needsNumber(name string) error {
	return fault.Invalid(codePipe, "%s takes a number of lines.", name).
		Hint("Write it as \"%s 10\". If it is part of a pattern, put the pattern in double quotes.", name)
}
