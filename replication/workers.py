"""Where joblib runs the draws and the Monte Carlo: on threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from replication.errors import InputError

T = TypeVar("T")


def use_workers(jobs: int | None = None, scheduler: str | None = None) -> parallel_config:
    """Takes effect at once; use it in a `with` statement to undo it afterwards."""
    if not scheduler:
        return parallel_config("threading", n_jobs=jobs or -1)
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the `dask` extra: pip install '.[dask]'.") from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
    return parallel_config("dask", client=client, n_jobs=-1)


def spread(task: Callable[..., T], shared: object, parts: Iterable[tuple]) -> list[T]:
    """`task(shared, *part)` for each part, in order, on every core unless told otherwise.

    On a cluster each worker gets its own copy of `shared`, once. Left to itself joblib sends a
    single copy, which dies with the worker that holds it.
    """
    backend, jobs = get_active_backend()
    client = getattr(backend, "client", None)
    cluster = parallel_config("dask", client=client, scatter=[shared]) if client else nullcontext()
    with cluster, _libraries().limit(limits=1, user_api="blas"):
        parallel = Parallel(jobs or -1, prefer="threads")
        return parallel(delayed(_call)(task, shared, part) for part in parts)


def _call(task: Callable[..., T], shared: object, part: tuple[Any, ...]) -> T:
    return task(shared, *part)


@cache
def _libraries() -> ThreadpoolController:
    """BLAS's own threads would only fight the workers for the cores. Finding them takes a while."""
    return ThreadpoolController()
