"""A real `distributed` cluster of two worker processes, which listens only on 127.0.0.1."""

import contextlib
import tempfile


@contextlib.contextmanager
def two_workers(memory_limit="auto"):
    """Its client, which is Dask's scheduler meanwhile."""
    from distributed import Client, LocalCluster

    with (
        tempfile.TemporaryDirectory() as spilled,
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # or its health page takes port 8787
            memory_limit=memory_limit,
            local_directory=spilled,
            env={"WHITECAP_NUM_THREADS": "1"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client
