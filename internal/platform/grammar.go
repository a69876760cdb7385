package platform

// Grammar is what a platform takes as a read-only command.
type Grammar struct {
	Verb string // show or display
}
