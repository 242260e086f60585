// Package restore takes changes back. A rollback, an undo, a restore and a stage are all the same job:
//
//  1. A request lists deltas, each of which leads from one state to another (rollback.go, sessions.go,
//     files.go, stage.go).
//  2. The planner merges the deltas into the present state, three ways as git does. The result is a plan
//     (plan.go and plan_*.go). The planner changes nothing, and a preview ends here.
//  3. An apply takes an emergency checkpoint, prepares the new files in a scratch folder, and saves the plan
//     as a record, so that a kill can be recovered from (apply.go, prepare.go, record.go).
//  4. The writer moves the files into place, and reads them back (write*.go, verify.go).
//
// Start at job.run in job.go, which leads through these steps and returns a Receipt.
package restore
