package terminal

import (
	"context"
	"errors"
	"time"

	"netx/internal/cliguard"
)

// Pool keeps one session per device.
type Pool struct{}

// NewPool returns an empty pool.
func NewPool(Options) *Pool { return &Pool{} }

// Close ends every session.
func (*Pool) Close() {}

// Run types the commands in order.
func (*Pool) Run(context.Context, Target, []cliguard.Command, time.Duration) ([]Output, error) {
	return nil, errors.ErrUnsupported
}

// Test logs in afresh and returns the prompt.
func (*Pool) Test(context.Context, Target) (string, error) { return "", errors.ErrUnsupported }
