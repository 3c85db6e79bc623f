"""`preview --format outcomes`: a TOML file in which to report what became of each child."""

import json

from fetcher.output.terminal import Layout, plain
from fetcher.plans.preview import Preview
from policies.plans.breakdowns import in_order

_HEAD = """\
# Set each outcome to succeeded, failed or abandoned, and cite its receipts:
# a link, a commit, a file. Give minutes and cost_usd only where you know them.
plan = {plan}
breakdown_ref = "{ref}"
# lesson = ""
"""
_CHILD = """
[[child]]
# {outcome}
id = "{name}"
outcome = "pending"
receipts = []
# minutes =
# cost_usd =
"""


def render(preview: Preview, layout: Layout) -> str:
    plan = json.dumps(plain(preview.path.as_posix()), ensure_ascii=False)
    return _HEAD.format(plan=plan, ref=preview.attempt_plan.breakdown_ref) + "".join(
        _CHILD.format(outcome=plain(child.outcome), name=child.child_id)
        for child in in_order(preview.plan.breakdown)
    )
