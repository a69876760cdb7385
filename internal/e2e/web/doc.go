// Package web tests the console and OAuth as their users meet them: in Chromium, against netx as a process.
// With NETX_TEST_SHOTS set to a directory, it saves a picture of each page that a test names.
package web
