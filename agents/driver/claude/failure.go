package claude

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"teamroom/agents/driver"
)

// errNoServers is Claude Code's refusal of --mcp-config, under the managed setting disableSideloadFlags.
var errNoServers = errors.New("managed settings forbid added MCP servers")

// startupFailures words each startup_failure_reason that the owner can mend, to follow "Claude Code did not start, as".
var startupFailures = map[string]string{
	"org_pin_api_key_conflict":             "its owner's organisation does not allow the API key that is set",
	"provider_not_allowed":                 "its owner's organisation does not allow the provider that is set",
	"org_verify_failed":                    "it could not verify its owner's organisation",
	"org_pin_mismatch":                     "its owner is signed in to another organisation than their machine allows",
	"managed_settings_invalid":             "its managed settings are invalid",
	"remote_settings_required_unavailable": "it could not load its organisation's settings",
	"org_config_required_unavailable":      "it could not load its organisation's settings",
	"org_config_refused":                   "its owner's organisation refused their account",
	"gateway_access_denied":                "its owner's gateway refused their account",
	"proxy_invalid":                        "its proxy setting is no complete address",
	"temp_dir_unusable":                    "it cannot use its temporary folder",
	"cwd_unavailable":                      "it cannot open its worktree",
	"session_held_by_background":           "its owner has this conversation running in the background",
	"worktree_unverified":                  "it could not check its worktree",
	"cli_version_too_old":                  "it is too old and needs `claude update`",
	"bypass_root":                          "it does not skip permissions for root",
	"sandbox_required_unavailable":         "its sandbox cannot run on its owner's machine",
	"config_file_invalid":                  "one of its settings files is not valid JSON",
	"consumer_terms_review_in_terminal":    "its owner must run `claude` once and answer its new terms",
	"consumer_terms_accept_on_web":         "its owner must accept its new terms on claude.ai",
}

// failureOf goes by is_error, as a failed turn may have the subtype "success".
func failureOf(result received, limitResets time.Time) error {
	details := cmp.Or(strings.TrimSpace(result.Result+" "+strings.Join(result.Errors, " ")), result.Subtype)
	switch {
	case result.StartupFailure != "":
		return startupFailure(result.StartupFailure, details)
	case !result.IsError:
		return nil
	case result.APIError == "no_credential":
		return driver.ErrSignedOut
	case result.APIError == "usage_limit_reached":
		return driver.LimitReached{Resets: limitResets, Details: details}
	case strings.Contains(details, "[auto_mode_unchecked]"):
		return driver.DetailedFailure{Cause: "Claude Code's auto mode could not check some of its actions, so those did not run", Details: details}
	case result.APIStatus != 0 || result.EndReason == "api_error" || result.EndReason == "prompt_too_long":
		return driver.ProviderError(result.APIStatus, details)
	}
	return driver.DetailedFailure{Cause: "Claude Code stopped with an error", Details: details}
}

func startupFailure(reason, details string) error {
	switch reason {
	case "resume_target_not_found", "worktree_resume_refused":
		return driver.ErrNoSession
	case "gateway_signin_required", "org_signin_ended":
		return driver.ErrSignedOut
	case "sideload_flags_disabled":
		return errNoServers
	}
	cause := "Claude Code did not start"
	if why, known := startupFailures[reason]; known {
		cause += ", as " + why
	}
	return driver.DetailedFailure{Cause: driver.Failure(cause), Details: reason + ": " + details}
}
