package netxtest

import (
	"net/http"
	"regexp"
	"strconv"
)

// Metric scrapes one metric that has no labels.
func (s *Server) Metric(name string) float64 {
	s.t.Helper()
	found := regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindStringSubmatch(s.Client("/metrics", s.Token).Send(http.MethodGet, "").Body)
	if found == nil {
		s.t.Fatalf("there is no metric %s", name)
	}
	value, err := strconv.ParseFloat(found[1], 64)
	if err != nil {
		s.t.Fatal(err)
	}
	return value
}
