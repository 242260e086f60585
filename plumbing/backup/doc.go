// Package backup copies checkpoints and sessions to a git remote, and back.
//
// To read a push, start at Push in push.go. It records the present work (present.go), compares each record
// with the remote (shipment.go), copies checkpoints without their private files (outgoing.go), and scans what
// would leave for secrets (leaks.go). A session travels as an export (export.go).
//
// To read a fetch, start at Fetch in fetch.go. It trusts nothing from the remote, and stores only what it has
// verified (adopt.go).
package backup
