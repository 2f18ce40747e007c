#!/usr/bin/env bash
# Builds the report, and passes its exit code on as an output. The action's last step ends with it.
set -euo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/report.XXXXXX")
arguments=(-o "$folder/report.html" -o "$folder/report.json" -o "$folder/report.md")
[ -z "$CONFIG" ] || arguments+=("--config=$CONFIG")
[ -z "$BASELINE" ] || arguments+=("--baseline=$BASELINE")
[ -z "$DATA" ] || arguments+=(-- "$DATA")

# The log quotes the data, and the runner would obey a line of it that looks like a command.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
code=0
"$RUNNER_TEMP/reportgen-venv/bin/reportgen" build "${arguments[@]}" 2>&1 </dev/null || code=$?
echo "::$resume::"

# A Python that can't start exits with 1 too, but leaves no report.
[ -f "$folder/report.md" ] || [ "$code" = 2 ] || code=4
case $code in
  0) outcome=pass problem= ;;
  1) outcome=fail problem="The gate failed." ;;
  3) outcome=inconclusive problem="The gate was inconclusive." ;;
  2) outcome=error problem="There is no report, since the data or the settings were refused." ;;
  *) outcome=error problem="There is no report, since reportgen could not run to its end." code=4 ;;
esac
[ -z "$problem" ] || echo "::error title=reportgen::$problem"
# The reason stays in the log: it may quote a row, and only the log has secrets masked.
[ "$outcome" != error ] || echo "❌ **$problem** The log says why." >"$folder/report.md"
printf '%s\n' "code=$code" "outcome=$outcome" "folder=$folder" >>"$GITHUB_OUTPUT"
