#!/usr/bin/env bash
# Puts the review in the job's summary, and in the one comment that this report has.
set -euo pipefail

run_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
commit=${HEAD_COMMIT:-$GITHUB_SHA}
review() {
  cat "$FOLDER/report.md"
  printf '\n%s[The run](%s) · Commit %s\n\n' \
    "${REPORT_URL:+[The full report]($REPORT_URL) · }" "$run_url" "$commit"
}
review >>"$GITHUB_STEP_SUMMARY"

case $COMMENT in
  true) ;;
  false) exit 0 ;;
  *) echo "::error title=reportgen::The input comment must be true or false." && exit 2 ;;
esac
[ -n "$PULL_REQUEST" ] || exit 0
if [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ]; then
  echo "::notice title=reportgen::A pull request from a fork gets no comment. See the job's summary."
  exit 0
fi

# A checksum, since a name could hold the end of this HTML comment.
MARKER="<!-- reportgen $(printf %s "$NAME" | cksum | cut -d ' ' -f 1) -->"
export MARKER AUTHOR GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
body=$(mktemp "$RUNNER_TEMP/comment.XXXXXX")
{ printf '%s\n\n' "$MARKER" && review; } >"$body"

write_comment() {
  local issues="repos/$GITHUB_REPOSITORY/issues" ours
  # Anyone can write the marker, so the author must match too. REST won't name a job's own token.
  AUTHOR=$(gh api graphql -f 'query={viewer{login}}' --jq .data.viewer.login) || return
  ours=$(gh api "$issues/$PULL_REQUEST/comments?per_page=100" --paginate \
    --jq '.[] | select(.user.login == env.AUTHOR and (.body | startswith(env.MARKER))) | .id') ||
    return
  if [ -n "$ours" ]; then
    gh api "$issues/comments/${ours%%$'\n'*}" --method PATCH -F "body=@$body" --silent
  else
    gh api "$issues/$PULL_REQUEST/comments" --method POST -F "body=@$body" --silent
  fi
}
write_comment || echo "::warning title=reportgen::The comment could not be written. It needs gh, \
and the permission pull-requests: write. See the job's summary."
