"""`gen-ops schema`."""

import argparse
import json

from ..definitions.schema import json_schema


def run(options: argparse.Namespace) -> int:
    print(json.dumps(json_schema(), indent=2))
    return 0
