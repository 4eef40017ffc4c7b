from contextlib import ExitStack

import pytest

from lab.execution.loopback import serve
from tests.execution.services import Service


@pytest.fixture
def start():
    """Starts a service with the given answers."""
    with ExitStack() as stack:

        def started(*answers):
            service = Service(answers)
            service.url = stack.enter_context(serve(service.handler()))
            return service

        yield started
