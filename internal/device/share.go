package device

import "netx/internal/terminal"

// ShareSessions makes the limit of one session per device hold across replicas. Call it before any command.
func (s *Service) ShareSessions(claim terminal.Claim) { s.pool.Share(claim) }

// Sessions counts the devices that this process has, or awaits, a session with.
func (s *Service) Sessions() int { return s.pool.Sessions() }
