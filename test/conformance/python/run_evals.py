"""Runs each scenario of a file against a bot with Pipecat's eval harness, and prints the results as JSON."""

import asyncio
import json
import sys
from urllib.request import Request, urlopen

from pipecat.evals.scenario import EvalScenarioFile
from pipecat.evals.session import EvalSession, EvalSessionParams


def socket_url(page_url):
    """A token opens one call, and only the page's secret shows a tool's arguments."""
    base, secret = page_url.split("#secret=")
    with urlopen(Request(f"{base}start", method="POST", headers={"Holdline-Page-Secret": secret})) as response:
        return json.load(response)["wsUrl"]


async def main(path, page_url):
    results = {}
    for scenario in EvalScenarioFile.load(path):
        params = EvalSessionParams(connect_timeout_s=30, default_timeout_ms=30_000)
        result = await EvalSession.from_scenario(scenario, socket_url(page_url), params=params).run()
        results[scenario.name] = {"passed": result.passed, "failures": [str(each) for each in result.failures]}
    print(json.dumps(results))


asyncio.run(main(*sys.argv[1:]))
