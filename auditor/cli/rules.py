"""Show the rules in force, and every metric that a rule can test."""

import argparse
import sys
from dataclasses import asdict

from auditor._utils.text import listing, printable
from auditor.cli import console
from auditor.cli.arguments import add_config, configured
from auditor.config import AUDIT, Request, Rule, chosen, prepare, shipped_packs
from auditor.metrics import METRICS
from auditor.report import aligned, rule_wording, wrap


def add_arguments(parser: argparse.ArgumentParser) -> None:
    option = AUDIT["rules"]
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("pack", nargs="?", metavar=option.metavar, help=option.help)
    choice.add_argument("--rules", metavar=option.metavar, help="the same, as `check` takes it")
    add_config(parser)


def run(arguments: argparse.Namespace) -> int:
    config, reference = configured(arguments), arguments.pack or arguments.rules
    values = chosen(config.shared, AUDIT) | ({"rules": reference} if reference else {})
    lines = _pack_lines(prepare(None, values))
    for source, own in config.tables:
        if "rules" in own and not reference:
            lines += wrap(f"{source} has rules of its own: {own['rules']}")
    metrics = [(name, metric.range, metric.meaning) for name, metric in METRICS.items()]
    lines += ["", "Metrics", *aligned(metrics), "", f"Shipped packs: {listing(shipped_packs())}."]
    console.emit("\n".join(lines), sys.stdout)
    return 0


def _pack_lines(request: Request) -> list[str]:
    pack = request.pack
    lines = [printable(f"Rules ({pack.name})")]
    for sentence in filter(None, [pack.description, pack.notice]):
        lines += wrap(sentence)
    lines.append("")
    rows = aligned([(rule.name, rule.severity, str(rule), _terms(rule)) for rule in pack.rules])
    for rule, row in zip(pack.rules, rows, strict=True):
        lines += [row, *(f"    {line}" for line in wrap(f"{rule_wording(rule)}."))]
    method = [
        (key, listing(value) or "automatic" if isinstance(value, tuple) else str(value))
        for key, value in asdict(request.settings).items()
    ]
    return [*lines, "", "Settings", *aligned([*method, ("fail_on", request.fail_on)])]


def _terms(rule: Rule) -> str:
    terms = ["borderline from {:g} to {:g}".format(*rule.borderline)] if rule.borderline else []
    return "; ".join(terms + ["only with a baseline"] * rule.only_with_baseline)
