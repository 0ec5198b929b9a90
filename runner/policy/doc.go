// Package policy contains the decisions about a lane as pure functions of its [ledger.LaneState]
// and other plain inputs. It performs no I/O and reads no clock: callers collect the inputs and
// apply the effects.
package policy
