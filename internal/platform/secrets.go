package platform

// Secrets is where a platform prints secrets.
type Secrets struct{}
