// Package core is a run as a state machine. It is pure: it reads no clock and touches no store, model or tool.
//
// A driver asks Next for an Action, performs it, and gives Step the Input that came of it. The machine turns inputs into
// events, and folds them at once. Ready is all that must then be stored, and Advance says that it has been.
//
// # Why an effect happens at most once
//
// Five rules hold together, through any crash, redelivery, race or re-planned call.
//
//  1. The journal is fenced. A commit moves a run's head only from the revision that its worker read, so of two workers
//     one is overtaken, and nothing that it has not committed counts.
//  2. A write's grant is committed before its tool hears of it. The grant holds a ticket, which names the effect's key,
//     its generation, and the revision of its resource's lock. So whoever takes the run over knows what may have been sent.
//  3. The tool commits its intent, and takes the lock, before it sends anything, and only if the lock is still at the
//     ticket's revision. That moves the lock. So a ticket starts at most one effect, and of two tickets for one resource
//     only one starts.
//  4. Only the worker that made a grant may start it. Any other reconciles it, which voids a ticket that was never used.
//     An intent that has no outcome is looked up downstream. It is sent again only under an idempotency key that is still
//     valid, and given up only once its request can no longer arrive. If neither is possible, a person is asked.
//  5. The key is a hash of the tenant, the tool and the contract's key fields, and of nothing in the run. So a call that a
//     model plans again, in any run, meets the first one's ledger entry: it waits for that, or is told its result.
//
// Rules 2 and 4 are in Frame.advance. Rule 1 is in the package journal, and the rest is in the package tool.
// Leases and queue order only save work. The argument takes three things on trust: that the store's conditional writes
// are atomic, that a tool's look-up and settle time are true of its downstream, and that clocks agree within run.MaxSkew.
package core
