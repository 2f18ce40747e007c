"""Stands in for `gh api`, over a pull request's comments in the JSON file that $HUB names."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

ISSUES = "repos/acme/models/issues"

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("path")
parser.add_argument("--method", default="GET")
parser.add_argument("-f", dest="text")
parser.add_argument("-F", dest="field")
parser.add_argument("--jq")
parser.add_argument("--paginate", action="store_true")
parser.add_argument("--silent", action="store_true")
call = parser.parse_args()

file = Path(os.environ["HUB"])
hub = json.loads(file.read_text())
comments, path = hub["comments"], call.path.partition("?")[0]
login = hub["tokens"].get(os.environ.get("GH_TOKEN"))
if login is None:
    sys.exit("gh: Bad credentials (HTTP 401)")
if call.method in hub["refused"] and path != "graphql":
    sys.exit("gh: Resource not accessible by integration (HTTP 403)")

if (path, call.text) == ("graphql", "query={viewer{login}}"):
    pages = [{"data": {"viewer": {"login": login}}}]
elif (call.method, path) == ("GET", f"{ISSUES}/7/comments"):
    pages = [comments[at : at + 100] for at in range(0, len(comments) + 1, 100)]
else:
    body = Path(call.field.removeprefix("body=@")).read_text("utf-8")
    if len(body) > 65_536:
        sys.exit("gh: Body is too long (HTTP 422)")
    if (call.method, path) == ("POST", f"{ISSUES}/7/comments"):
        comments.append({"id": len(comments), "user": {"login": login}, "body": body})
    else:
        assert call.method == "PATCH"
        comments[int(path.removeprefix(f"{ISSUES}/comments/"))]["body"] = body
    file.write_text(json.dumps(hub))
    pages = []
for page in pages if call.paginate else pages[:1]:
    subprocess.run(["jq", "-r", call.jq], input=json.dumps(page), text=True, check=True)
