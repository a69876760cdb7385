package identity

import "context"

// Check proves that a caller could be let in: it signs a token for the first admin, and authenticates with it.
func (s *Service) Check(ctx context.Context) error {
	admin, err := s.Local(ctx, "")
	if err != nil {
		return err
	}
	token, err := s.LoginToken(admin)
	if err == nil {
		_, err = s.Authenticate(ctx, token)
	}
	return err
}
