package cli

import (
	"encoding/xml"
	"fmt"

	"netx/internal/checks"
	"netx/tools/automation"
)

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

// writeJUnit prints a suite for each device and a case for each check that applies to it.
func writeJUnit(e *Env, out automation.Ran) error {
	failures := map[[2]string]*junitNote{}
	for _, f := range out.Findings.Findings {
		key := [2]string{f.Device, f.Check}
		if failures[key] == nil {
			failures[key] = &junitNote{Message: f.Title, Type: f.Severity, Text: f.Advice}
		}
		failures[key].Text += "\n" + f.Title + ": " + f.Evidence
	}
	var report struct {
		XMLName xml.Name `xml:"testsuites"`
		Suites  []junitSuite
	}
	out.Report.Each(checks.Filter{}, func(device string, check *checks.Heading, o checks.Outcome) {
		if o == checks.Inapplicable {
			return
		}
		if n := len(report.Suites); n == 0 || report.Suites[n-1].Name != device {
			report.Suites = append(report.Suites, junitSuite{Name: device})
		}
		suite, c := &report.Suites[len(report.Suites)-1], junitCase{Name: check.Slug, Class: device}
		switch {
		case o == checks.Failed:
			suite.Failures, c.Failure = suite.Failures+1, failures[[2]string{device, check.Slug}]
		case o.Mendable():
			suite.Errors, c.Error = suite.Errors+1, &junitNote{Message: e.T(o.Explain()), Type: o.Error()}
		case o.Unchecked():
			suite.Skipped, c.Skipped = suite.Skipped+1, &junitNote{Message: e.T(o.Explain())}
		}
		suite.Tests, suite.Cases = suite.Tests+1, append(suite.Cases, c)
	})
	for _, p := range out.Problems {
		report.Suites = append(report.Suites, junitSuite{Name: p.File, Tests: 1, Errors: 1, Cases: []junitCase{{Name: "load", Class: p.File, Error: &junitNote{Message: p.Problem}}}})
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(e.Out, "%s%s\n", xml.Header, text)
	}
	return err
}
