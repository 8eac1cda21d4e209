#!/bin/sh
# A stand-in for a coding agent. It asks no model, and can only replay the solution that lies beside it.
set -eu
here=$(dirname "$0")
answer() { printf '{"result": %s}\n' "$1"; }

case $WAVESTACK_STAGE in
readiness)
	if grep -q 'todo.sh export' "$WAVESTACK_SPEC"; then
		answer '{"ready": true, "advice": {"verdict": "approved"}}'
	else
		answer '{"ready": false, "advice": {"verdict": "needs adjustments"}, "gaps": [{"where": "The whole spec",
			"problem": "The stand-in agent of the demo knows only the sample spec.",
			"remedy": "Run the demo with `--agent claude`."}]}'
	fi
	;;
plan) answer "$(cat "$here/plan.json")" ;;
code-review | security-review | qa) answer '{"findings": []}' ;;
task)
	cp -R "$here/$WAVESTACK_SUBJECT/." .
	answer '{"status": "done", "summary": "The stand-in agent replayed a prepared solution."}'
	;;
*) answer '{"status": "blocked", "summary": "The stand-in agent can only replay its solution. Run the demo with --agent claude."}' ;;
esac
