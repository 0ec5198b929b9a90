package ledger

// Failure is the category of an error. It is empty on success.
type Failure string

// Failures of an agent call.
const (
	FailureAgent          Failure = "agent_failure"
	FailureBadResult      Failure = "bad_result"
	FailureAuth           Failure = "auth"
	FailureBilling        Failure = "billing"
	FailureUsageLimit     Failure = "usage_limit"
	FailureRateLimit      Failure = "rate_limit"
	FailureTransient      Failure = "transient"
	FailureContextTooLong Failure = "context_too_long"
	FailureConfig         Failure = "config"
	FailureBudget         Failure = "budget"
	FailureInterrupted    Failure = "interrupted"
	FailureIdleTimeout    Failure = "idle_timeout"
	FailureTimeout        Failure = "timeout"
)

// Failures that the runner detects.
const (
	FailureVerify         Failure = "verify_failed"
	FailureScopeViolation Failure = "scope_violation"
	FailureUnsafeContent  Failure = "unsafe_content"
	FailureMetricWorse    Failure = "metric_worse"
	FailureReviewRejected Failure = "review_rejected"
	FailureCommitRejected Failure = "commit_rejected"
	FailureMergeConflict  Failure = "merge_conflict"
	FailureSetup          Failure = "setup_failed"
	FailurePush           Failure = "push_failed"
	FailureDiskFull       Failure = "disk_full"
	FailureInternal       Failure = "internal"
)

// IsRetryable reports whether the same call may succeed after a delay.
func (f Failure) IsRetryable() bool {
	return f == FailureUsageLimit || f == FailureRateLimit || f == FailureTransient
}

// IsAccountError reports whether the failure affects every call that uses the agent's account.
func (f Failure) IsAccountError() bool { return f == FailureAuth || f == FailureBilling }

// RequiresUserAction reports whether every further call fails until the user fixes the cause.
func (f Failure) RequiresUserAction() bool { return f.IsAccountError() || f == FailureConfig }

// IsGateFailure reports whether a gate rejected the iteration's changes.
func (f Failure) IsGateFailure() bool {
	switch f {
	case FailureVerify, FailureScopeViolation, FailureUnsafeContent, FailureMetricWorse, FailureCommitRejected, FailureMergeConflict:
		return true
	default:
		return false
	}
}
