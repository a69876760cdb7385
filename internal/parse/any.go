package parse

import (
	"netx/internal/fault"
	"netx/internal/parse/textfsm"
)

// templateNames is what else an index may call a platform.
var templateNames = map[string]string{"cisco_xe": "cisco_ios", "nokia_sros": "alcatel_sros"}

// Any is Each for any command. One that the platform has no parser for goes to the templates, if there are any. A row
// is a Row or a textfsm.Record, and is fit for JSON.
func (s *Set) Any(templates textfsm.Dir, platform, command, output string, emit func(row any)) error {
	_, missing := s.Each(command, output, func(r Row) { emit(r) })
	if !fault.Is(missing, NoParser) {
		return missing
	}
	names := []string{platform}
	if other, ok := templateNames[platform]; ok {
		names = append(names, other)
	}
	parser, err := templates.Find(command, names...)
	if err != nil {
		return err
	} else if parser == nil {
		return missing
	}
	if output, err = clean(command, output); err != nil {
		return err
	}
	if err := s.refusal(command, output); err != nil {
		return err
	}
	records, err := parser.Parse(output)
	for _, r := range records {
		emit(r)
	}
	return err
}
