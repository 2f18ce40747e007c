from reportgen.cli.main import run

raise SystemExit(run())
