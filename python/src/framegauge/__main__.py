"""Serves saved weights, for `framegauge run` or a launcher."""

import argparse
import pkgutil

from .functions.server import serve
from .training.launcher import DEFAULT_LOADER

parser = argparse.ArgumentParser(prog="python -m framegauge", description=__doc__)
parser.add_argument("weights", help="a folder, or a model's name on the Hugging Face Hub")
parser.add_argument("--model", required=True, help="the name that the server answers to")
parser.add_argument("--loader", default=DEFAULT_LOADER, help="MODULE:FUNCTION that turns the weights into a function")
parser.add_argument("--host", default="127.0.0.1")
parser.add_argument("--port", type=int, default=8001)
parser.add_argument("--batch-size", type=int)
flags = parser.parse_args()
function = pkgutil.resolve_name(flags.loader)(flags.weights)
serve(function, model=flags.model, host=flags.host, port=flags.port, batch_size=flags.batch_size)
