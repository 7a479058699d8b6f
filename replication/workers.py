"""Where joblib runs the draws and the Monte Carlo: on threads, or on a Dask cluster."""

import joblib

from replication.errors import InputError


def use_workers(jobs: int | None = None, scheduler: str | None = None) -> joblib.parallel_config:
    """Takes effect at once; use it in a `with` statement to undo it afterwards."""
    if not scheduler:
        return joblib.parallel_config(n_jobs=jobs or -1)
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the `dask` extra: pip install '.[dask]'.") from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
    return joblib.parallel_config(backend="dask", client=client, n_jobs=-1)
