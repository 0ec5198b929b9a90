# shellcheck shell=sh
# Functions for agent scripts. Text arguments are inserted into JSON verbatim, so escape them as JSON.

# set_unique_id sets unique_id to a value that no other script has. $$ is unique only within one PID namespace.
set_unique_id() { read -r unique_id 2>/dev/null </proc/sys/kernel/random/uuid || unique_id=$$; }

# begin_call runs at the start of every agent call. It saves the brief, arguments and environment.
begin_call() {
	if [ "$1" = --version ]; then
		echo "2.1.0 (stand-in)"
		exit
	fi
	N=$NIGHTLANE_ITERATION
	case $NIGHTLANE_ROLE in review | progress) run_reviewer ;; esac
	BRIEF=$SCRATCH/brief-${NIGHTLANE_LANE%%-*}-$N
	# Calls that belong to no lane may run at the same time.
	[ -n "$NIGHTLANE_LANE" ] || { set_unique_id; BRIEF=$BRIEF-$unique_id; }
	cat >"$BRIEF"
	printf '%s\n' "$@" >"$SCRATCH/args"
	export -p >"$SCRATCH/env"
	echo "$NIGHTLANE_LANE $N $NIGHTLANE_ROLE" >>"$SCRATCH/calls"
	echo '{"type":"system","subtype":"init","session_id":"00000000-0000-4000-8000-000000000001","model":"stand-in"}'
}

# run_reviewer runs the reviewer script. Without one, it approves at no cost and does not record the call.
run_reviewer() {
	if [ ! -e "$SCRATCH/reviewer" ]; then
		echo '{"type":"result","subtype":"success","is_error":false,"total_cost_usd":0,"structured_output":{"verdict":"approve"}}'
		exit
	fi
	BRIEF=$SCRATCH/$NIGHTLANE_ROLE-${NIGHTLANE_LANE%%-*}-$N
	cat >"$BRIEF"
	echo "$NIGHTLANE_LANE $N $NIGHTLANE_ROLE" >>"$SCRATCH/calls"
	# shellcheck disable=SC1091
	. "$SCRATCH/reviewer"
	exit
}

# emit_verdict VERDICT [NOTES] [FIELDS] prints a reviewer's result.
emit_verdict() { emit_result "{\"verdict\":\"$1\",\"notes\":\"$2\"${3:+,$3}}"; }

# wait_at_barrier NAME blocks until the test calls Env.ReleaseBarrier with NAME.
wait_at_barrier() {
	mkfifo "$SCRATCH/$1.fifo" 2>/dev/null
	echo $$ >"$SCRATCH/$1.reached"
	[ -e "$SCRATCH/$1.open" ] || read -r _ <"$SCRATCH/$1.fifo"
}

# is_first_call NAME succeeds only the first time that it is called with NAME.
is_first_call() { mkdir "$SCRATCH/$1.once" 2>/dev/null; }

# write_step_file writes the file step-N.txt.
write_step_file() { echo "step $N" >"step-$N.txt"; }

# write_tracked_file writes a uniquely named file, and records it for Env.AssertInvariants.
write_tracked_file() {
	file_count=$((${file_count:-0} + 1))
	set_unique_id
	set -- "work-${NIGHTLANE_LANE%%-*}-$N-$unique_id-$file_count.txt"
	echo "$1" >"$1" && echo "$NIGHTLANE_LANE $1" >>"$SCRATCH/written"
}

# emit_message TEXT [TOKENS] prints an assistant message.
emit_message() {
	message_count=$((${message_count:-0} + 1))
	printf '{"type":"assistant","message":{"id":"m%d","content":[{"type":"text","text":"%s"}],"usage":{"input_tokens":%d}}}\n' "$message_count" "$1" "${2:-0}"
}

# emit_tool_call COMMAND starts a tool call, and emit_tool_result OUTPUT ends it.
emit_tool_call() {
	printf '{"type":"assistant","message":{"id":"t","content":[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"%s"}}]}}\n' "$1"
}
emit_tool_result() {
	printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"%s"}]}}\n' "$1"
}

# emit_result JSON prints the final result event, with 1,000 tokens and $0.25 of usage. It does not exit.
emit_result() {
	printf '{"type":"result","subtype":"success","is_error":false,"total_cost_usd":0.25,"structured_output":%s,%s}\n' "$1" \
		'"usage":{"input_tokens":100,"cache_creation_input_tokens":200,"cache_read_input_tokens":650,"output_tokens":50}'
}

# report_progress, report_done and report_failure take a summary and optional fields such as '"next":"tests"'.
report_progress() { emit_result "{\"success\":true,\"summary\":\"$1\"${2:+,$2}}"; }
report_done() { emit_result "{\"success\":true,\"done\":true,\"summary\":\"$1\"${2:+,$2}}"; }
report_failure() { emit_result "{\"success\":false,\"summary\":\"$1\"${2:+,$2}}"; }

# emit_api_error CODE TEXT prints the events of a rejected API request, and exits.
emit_api_error() {
	printf '{"type":"assistant","error":"%s","message":{"content":[{"type":"text","text":"%s"}]}}\n' "$1" "$2"
	printf '{"type":"result","subtype":"success","is_error":true,"result":"%s"}\n' "$2"
	exit 1
}
emit_auth_error() { emit_api_error authentication_failed "The key was refused"; }
emit_billing_error() { emit_api_error billing_error "No credit is left"; }
emit_config_error() { emit_api_error model_not_found "There is no such model"; }
emit_transient_error() { emit_api_error server_error "The provider is down"; }

# emit_usage_limit UNIX_TIME prints a usage limit that resets at UNIX_TIME, and exits.
emit_usage_limit() {
	printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}\n' "$1"
	emit_api_error rate_limit "The window is used up"
}
