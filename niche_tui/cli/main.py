"""The `niche-tui` command."""

import gc
import os
import sys
import warnings

import typer

from niche_tui.cli import ancestry, compare, export, home, listing, predict, replay, reproduce, resume, run, theory
from niche_tui.common.errors import Failure, InputError
from niche_tui.common.text import plain

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})
app.callback(invoke_without_command=True, epilog="Example: niche-tui run two-niche")(home.home)
app.command(epilog="Example: niche-tui run mux11 -t raw --switch 100:shared --seed 7")(run.run)
app.command(epilog="Example: niche-tui replay sessions/sample-two-niche.json")(replay.replay)
app.command(epilog="Example: niche-tui resume sessions/sample-two-niche.json --at 40 -t shared")(resume.resume)
app.command(epilog="Example: niche-tui compare mux6 -t raw -t shared -p 100 --runs 100")(compare.compare)
app.command(epilog="Example: niche-tui ancestry sessions/sample-mux11.json -o ancestry.pdf")(ancestry.ancestry)
app.command(epilog="Example: niche-tui reproduce horn -o horn.pdf")(reproduce.reproduce)
app.command(epilog="Example: niche-tui theory --fitness-ratio 2 --overlap 0.45 -p 50")(theory.theory)
app.command(epilog="Example: niche-tui export sessions/sample-two-niche.json -o run.svg")(export.export)
app.command(epilog="Example: niche-tui predict run.json new-rows.csv")(predict.predict)
app.command("list", epilog="Example: niche-tui list")(listing.listing)


def main() -> None:
    # Our matrices are small: BLAS threads would only fight each other and the worker processes.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
    gc.set_threshold(50_000)  # the default spends a tenth of the start-up on collections that find nothing
    sys.warnoptions.append("ignore:resource_tracker")  # for that process: it need not report tidying up after us
    warnings.formatwarning = lambda message, *_, **__: f"niche-tui: {plain(str(message))}\n"
    try:
        for argument in sys.argv[1:]:
            if argument.encode(errors="ignore").decode() != argument:
                raise InputError(f"'{argument}' is not UTF-8 text, so a session could not record it. Rename the file.")
        app(prog_name="niche-tui")
    except Failure as failure:
        print(f"niche-tui: {plain(str(failure))}", file=sys.stderr)
        for line in failure.details:
            print(plain(line), file=sys.stderr)
        sys.exit(failure.status)
    except MemoryError:
        sys.exit("niche-tui: Out of memory. Try a smaller population.")
