package insight

// LimitAlarms stands in for MaxAlarms.
func (s *Service) LimitAlarms(n int) { s.maxAlarms = n }
