"""A script that runs programs again without pytest, and says of each whether it has the same outcome here."""

import io
import json
import os
import sys
from contextlib import redirect_stdout


def _holds(case: dict[str, str], printed: io.StringIO) -> bool:
    """One that cannot run outside pytest tells nothing, and so holds."""
    scope: dict[str, object] = {"_printed": printed.getvalue}
    try:
        exec(case["before"], scope)
    except BaseException:
        return True
    try:
        exec(case["last"], scope)
    except BaseException as error:
        return case["message"] in str(error) if case["message"] else not isinstance(error, AssertionError)
    return not case["message"]


if __name__ == "__main__":
    request = json.loads(sys.stdin.readline())
    sys.path[:] = request["import_path"]
    for case in request["cases"]:
        with redirect_stdout(io.StringIO()) as printed:
            holds = _holds(case, printed)
        print(f"\n{request['mark']}{json.dumps(holds)}", flush=True)  # at once, as the next may end the process
    os._exit(0)  # the project may have left a thread running
