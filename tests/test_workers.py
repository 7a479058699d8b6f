"""The same results on one thread, two, and a real Dask cluster that loses a worker."""

import json
import os
import subprocess
import sys
import threading
import time

import pandas as pd
import psutil
import pytest

import replication
from replication.scoring import score_samples
from replication.study import experiment_population
from replication.workers import spread, use_workers


def threads_used():
    def task(_, __):
        time.sleep(0.02)
        return threading.get_ident()

    return len(set(spread(task, None, [(part,) for part in range(12)])))


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_sets_the_number_of_workers(jobs):
    with use_workers(jobs):
        assert threads_used() == jobs


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    dask, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", *local, "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", *local, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    try:
        with distributed.Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield json.loads(file.read_text())["address"], client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_work_outlives_the_only_worker_that_holds_its_data(cluster, tmp_path):
    address, client, _ = cluster
    started, killed = tmp_path / "started", tmp_path / "killed"

    def task(shared, offset):
        started.with_suffix(".partial").write_text(str(os.getpid()))
        started.with_suffix(".partial").replace(started)
        while not killed.exists():
            time.sleep(0.02)
        return sum(shared) + offset

    def kill_the_holder():
        while not started.exists():
            time.sleep(0.02)
        client.amm.run_once()  # drops spare copies, as Dask does every two seconds
        time.sleep(0.5)
        psutil.Process(int(started.read_text())).kill()
        killed.touch()

    threading.Thread(target=kill_the_holder, daemon=True).start()
    with use_workers(scheduler=address) as config, config["backend"].client as connection:
        assert spread(task, [1, 2, 3], [(10,)]) == [16]
        with use_workers(scheduler=address) as again:
            assert again["backend"].client is connection


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster):
    address, client, (doomed, _) = cluster
    study = replication.load_study("sar1991")
    people, study = experiment_population(replication.standin(rows=60_000), study)

    def draws():
        return replication.synthesise(people, study, "cart", m=2)

    def samples():
        return score_samples(people, study, [0.1, 0.3, 0.5], samples=300, seed=1)

    def kill_once_both_have_worked():
        def done():
            return client.run(lambda dask_worker: dask_worker.state.executed_count)

        start, deadline = done(), time.monotonic() + 120
        while any(n == start[worker] for worker, n in done().items()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        doomed.kill()

    with use_workers(scheduler=address) as config, config["backend"].client:
        remote_draws = draws()
        killer = threading.Thread(target=kill_once_both_have_worked, daemon=True)
        killer.start()
        remote_samples = samples()
        assert doomed.poll() is not None, "the work ended before a worker was killed"
    with use_workers(1):
        pd.testing.assert_frame_equal(remote_samples, samples(), check_exact=True)
        assert all(ours.equals(theirs) for ours, theirs in zip(draws(), remote_draws, strict=True))
