"""A standalone Spark master and two workers of one core each, on loopback, for the benchmark and the tests."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil
import pyspark
from pyspark.sql import SparkSession

HOST = "127.0.0.1"


@dataclass
class Cluster:
    session: SparkSession
    workers: list[psutil.Process]
    driver: psutil.Process  # its JVM

    def executors(self) -> list[psutil.Process]:
        return [child for worker in self.workers for child in worker.children() if child.name() == "java"]


def wait_for(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Spark did not start {what}")
        time.sleep(0.1)


def stop(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.suspend()  # or a worker could start an executor after its children are listed
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()


@contextmanager
def standalone(folder: Path, memory: str = "1g", quick_start: bool = False) -> Iterator[Cluster]:
    """`memory` is the heap of the driver and of each executor. `quick_start` leaves out Java's optimising compiler."""
    home = Path(pyspark.__file__).parent
    brief = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    java = f"-Djava.io.tmpdir={folder} {brief if quick_start else ''}"
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_HOSTNAME": HOST,
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_DAEMON_JAVA_OPTS": f"{brief} -Djava.io.tmpdir={folder} -Dspark.master.rest.enabled=false",
        "PYSPARK_PYTHON": sys.executable,
    }
    if (conda_java := Path(sys.prefix, "lib/jvm")).is_dir():
        environment["JAVA_HOME"] = str(conda_java)
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    url = f"spark://{HOST}:{port}"

    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, environment))

        def start(name: str, kind: str, *arguments: str) -> psutil.Process:
            command = ["bash", str(home / "bin/spark-class"), f"org.apache.spark.deploy.{kind}"]
            # The status pages of a master and a worker cannot be turned off.
            command += ["--host", HOST, "--webui-port", "0", *arguments]
            with open(folder / f"{name}.log", "w") as log:
                child = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder)
            process = psutil.Process(child.pid)
            stack.callback(child.wait)
            stack.callback(stop, process)
            return process

        def listens() -> bool:
            with socket.socket() as client:
                return client.connect_ex((HOST, port)) == 0

        start("master", "master.Master", "--port", str(port))
        wait_for(listens, f"a master; see {folder}/master.log")
        workers = [
            start(name, "worker.Worker", "--cores", "1", "--memory", memory, "--work-dir", str(folder / name), url)
            for name in ("first", "second")
        ]
        settings = {
            "driver.host": HOST,
            "driver.bindAddress": HOST,
            "driver.memory": memory,
            "executor.memory": memory,
            "driver.extraJavaOptions": java,
            "executor.extraJavaOptions": java,
            "executorEnv.PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "ui.enabled": "false",
            "ui.showConsoleProgress": "false",
            "log.level": "ERROR",
            "sql.warehouse.dir": str(folder / "warehouse"),
            "sql.shuffle.partitions": "2",
        }
        builder = SparkSession.builder.master(url).config(map={f"spark.{key}": text for key, text in settings.items()})
        session = builder.getOrCreate()
        gateway = pyspark.SparkContext._gateway
        assert gateway is not None
        cluster = Cluster(session, workers, psutil.Process(gateway.proc.pid))

        def close() -> None:
            session.stop()
            gateway.shutdown()
            stop(cluster.driver)
            gateway.proc.wait()
            pyspark.SparkContext._gateway = pyspark.SparkContext._jvm = None

        stack.callback(close)
        status = session.sparkContext._jsc.sc().statusTracker()
        wait_for(lambda: len(status.getExecutorInfos()) == 3, "two executors")  # the driver is one
        yield cluster
