// Package bench times netx beside its peers. Each benchmark reports a ratio from one run.
package bench
