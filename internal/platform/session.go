package platform

// Session is how to hold a terminal conversation with a platform.
type Session struct{}
