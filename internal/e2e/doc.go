// Package e2e tests netx through the doors that its users take.
package e2e
