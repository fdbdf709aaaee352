"""Runs a script in a new process for each line of input, which is its arguments as JSON.

It prints each process's ID and then its exit status. The script's imports are made once, before the forks, to save time.
"""

import json
import os
import runpy
import sys


def main() -> None:
    script = sys.argv[1]
    runpy.run_path(script, run_name="imports")
    for line in sys.stdin:
        pid = os.fork()
        if pid == 0:
            os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
            sys.argv = [script, *json.loads(line)]
            runpy.run_path(script, run_name="__main__")
            sys.stdout.flush()
            os._exit(0)
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    main()
