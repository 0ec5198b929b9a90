// Pi loads this extension for one call. pi.go appends the constants `hookCommand` and `usageLimitThresholdSeconds`.
import { spawnSync } from "node:child_process";

// Pi's providers sleep for the Retry-After delay without printing anything, and omit that header from their errors.
// The lane must handle a long delay, so convert such a response to a non-retryable error that states the delay.
const originalFetch = globalThis.fetch;
globalThis.fetch = async (...request) => {
  const response = await originalFetch(...request);
  if (response.ok) return response;
  const retryAfter = response.headers.get("retry-after");
  const delaySeconds =
    response.headers.get("retry-after-ms") / 1000 || Number(retryAfter) || (Date.parse(retryAfter) - Date.now()) / 1000;
  if (!Number.isFinite(delaySeconds) || delaySeconds < usageLimitThresholdSeconds) return response;

  const body = await response.text();
  let error = { message: body };
  try {
    const providerError = JSON.parse(body).error;
    if (typeof providerError.message === "string") error = providerError;
  } catch {
    // The body is not a JSON error, so all of it is the message.
  }
  error.message = `${error.message.slice(0, 300)} (retry after ${Math.ceil(delaySeconds)}s)`;
  return Response.json({ type: "error", error }, { status: response.status, headers: { "x-should-retry": "false" } });
};

// Pass each tool call that can write to the hook, in the format of Claude Code's PreToolUse event.
export default function (pi) {
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    const tool_name = { bash: "Bash", edit: "Edit", write: "Write" }[toolName];
    if (!hookCommand || !tool_name) return;
    const event = { cwd, tool_name, tool_input: { command: input.command, file_path: input.path } };
    const { stdout } = spawnSync("/bin/sh", ["-c", hookCommand], { input: JSON.stringify(event), encoding: "utf8", timeout: 30000 });
    if (stdout) return { block: true, reason: JSON.parse(stdout).hookSpecificOutput.permissionDecisionReason };
  });
}
