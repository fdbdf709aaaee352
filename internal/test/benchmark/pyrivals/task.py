"""What both Python rivals share: the task's tools, and the least of a Lambda runtime."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from http.client import HTTPConnection
from typing import NoReturn
from urllib.parse import urlsplit


@dataclass
class Persisted:
    commits: int = 0
    bytes: int = 0


def look_up(item: str) -> str:
    """Looks an item up."""
    return json.dumps({"text": (item + " lorem ipsum 42" * 69)[:1024]})


def charge(item: str) -> str:
    """Charges for an item."""
    shop = HTTPConnection(urlsplit(os.environ["AWS_ENDPOINT_URL"]).netloc)
    shop.request("POST", "/charges", item)
    return shop.getresponse().read().decode()


def serve(handle: Callable[[str, str], Persisted]) -> NoReturn:
    """Gives handle each job's request ID and input."""
    runtime = urlsplit(f"http://{os.environ['AWS_LAMBDA_RUNTIME_API']}/2018-06-01/runtime/invocation")
    api, path = HTTPConnection(runtime.netloc), runtime.path
    while True:
        api.request("GET", f"{path}/next")
        invocation = api.getresponse()
        job = json.load(invocation)
        persisted = handle(job["request_id"], job["input"])
        api.request("POST", f"{path}/{invocation.headers['Lambda-Runtime-Aws-Request-Id']}/response", json.dumps(asdict(persisted)))
        api.getresponse().read()
