"""Where joblib runs the draws and the Monte Carlo: on threads, or on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Iterable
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
    if _client(scheduler).status != "running":
        _client.cache_clear()
    return parallel_config("dask", client=_client(scheduler), n_jobs=-1)


def spread(task: Callable[..., T], shared: object, parts: Iterable[tuple]) -> list[T]:
    """`task(shared, *part)` for each part, in order, on every core unless told otherwise."""
    backend, jobs = get_active_backend()
    if client := getattr(backend, "client", None):
        return _on_cluster(client, task, shared, parts)
    with one_blas_thread():
        parallel = Parallel(jobs or -1, prefer="threads")
        return parallel(delayed(task)(shared, *part) for part in parts)


def one_blas_thread() -> Any:
    """For a `with` statement."""
    return _libraries().limit(limits=1, user_api="blas")


def _on_cluster(
    client: Any, task: Callable[..., T], shared: object, parts: Iterable[tuple]
) -> list[T]:
    """`shared` is sent once, as a task, so the scheduler can make it again if its holder dies.

    Scattered data would be lost: Dask drops all but one copy within seconds.
    """
    from cloudpickle import dumps

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        held = client.submit(pickle.loads, dumps(shared), pure=False)
        calls = [client.submit(_call, task, held, dumps(part), pure=False) for part in parts]
    return client.gather(calls)


def _call(task: Callable[..., T], shared: object, part: bytes) -> T:
    return task(shared, *pickle.loads(part))


@cache
def _client(scheduler: str) -> Any:
    """One connection serves all the chapters that a kernel runs."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the `dask` extra: pip install '.[dask]'.") from None
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None


@cache
def _libraries() -> ThreadpoolController:
    """BLAS's own threads would only fight the workers for the cores. Finding them takes a while."""
    return ThreadpoolController()
