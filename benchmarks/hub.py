"""A class on a real JupyterHub, on loopback: the memory per student, and the latency under concurrent load.

`python -m benchmarks.hub [STUDENT_COUNT]` needs the `bench` extra, and configurable-http-proxy (from npm) on PATH.
Each student has a server and a kernel, and sends a browser's messages. A latency ends when the frame arrives.
"""

import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import requests
from jupyter_server.services.kernels.connection.base import deserialize_binary_message
from websocket import create_connection

from mlpcore.course.server import COURSE_OPTIONS
from tests.support.explorer_driver import decode_header
from tests.support.jupyter_session import SERVER_TIMEOUT_SECONDS, find_free_port, wait_until_ready

from .markdown import print_header, print_row

EXPLORER_SOURCE = "from mlpcore.explorers.hidden_units import HiddenUnits\nHiddenUnits()"
IDLE_MEASUREMENT_SECONDS = 10


@contextmanager
def start_jupyterhub():
    """Yield the hub's host and port, and a token that may act for any student."""
    with TemporaryDirectory() as directory:
        host = f"127.0.0.1:{find_free_port()}"
        token = token_hex(16)
        scopes = ["admin:users", "admin:servers", "access:servers"]
        config = {
            "JupyterHub": {
                "bind_url": f"http://{host}",
                "hub_bind_url": f"http://127.0.0.1:{find_free_port()}",
                "authenticator_class": "null",
                "spawner_class": "simple",
                "services": [{"name": "benchmark", "api_token": token}],
                "load_roles": [{"name": "benchmark", "services": ["benchmark"], "scopes": scopes}],
            },
            "ConfigurableHTTPProxy": {"api_url": f"http://127.0.0.1:{find_free_port()}"},
            "SimpleLocalProcessSpawner": {"home_dir_template": directory + "/{username}"},
            "Spawner": {
                "cmd": [sys.executable, "-m", "jupyterhub.singleuser"],
                "args": ["--allow-root", *COURSE_OPTIONS],
            },
        }
        Path(directory, "hub.json").write_text(json.dumps(config))
        log_path = Path(directory, "log")
        with log_path.open("w") as log:
            command = [sys.executable, "-m", "jupyterhub", "-f", "hub.json"]
            hub = subprocess.Popen(command, cwd=directory, stdout=log, stderr=log)
        try:
            wait_until_ready(hub, lambda: "JupyterHub is now running" in log_path.read_text(), log_path)
            yield host, token
        finally:
            hub.terminate()
            hub.wait(SERVER_TIMEOUT_SECONDS)


class StudentClient:
    """A hub user with a server and a kernel, who moves the hidden-units slider."""

    def __init__(self, host, token, name):
        session = requests.Session()
        session.headers["Authorization"] = f"token {token}"
        session.trust_env = False  # Ignore proxy settings.
        user_url = f"http://{host}/hub/api/users/{name}"
        session.post(user_url).raise_for_status()
        session.post(f"{user_url}/server").raise_for_status()
        while not session.get(user_url).json()["server"]:
            time.sleep(0.2)
        kernels_path = f"/user/{name}/api/kernels"
        kernel_id = session.post(f"http://{host}{kernels_path}").json()["id"]
        self.channels_url = f"ws://{host}{kernels_path}/{kernel_id}/channels"
        self.headers = dict(session.headers)
        self.unit_count = 8
        self.frame_times = []

    def connect(self):
        """Call this after all servers have started: a server closes a socket that ignores its pings for 90 s."""
        self.socket = create_connection(
            self.channels_url, SERVER_TIMEOUT_SECONDS, header=self.headers, skip_utf8_validation=True
        )
        replies = self.execute_code("import os; print(os.getpid())")
        process_id = int(next(reply["text"] for reply in replies if "text" in reply))
        self.kernel_process = psutil.Process(process_id)
        self.open_explorer()

    def send_request(self, message_type, content, cell_id=""):
        """Send a shell message, and return the content of each reply until the kernel is idle."""
        header = {"msg_id": token_hex(8), "msg_type": message_type, "session": "benchmark", "version": "5.3"}
        request = {"header": header, "parent_header": {}, "metadata": {"cellId": cell_id}, "content": content}
        self.socket.send(json.dumps(request | {"channel": "shell"}))
        replies = []
        while not replies or replies[-1].get("execution_state") != "idle":
            data = self.socket.recv()
            message = json.loads(data) if isinstance(data, str) else deserialize_binary_message(data)
            assert message["msg_type"] != "error", message
            if message["parent_header"].get("msg_id") == header["msg_id"]:
                replies.append(message["content"])
                if message["content"].get("data", {}).get("content", {}).get("kind") == "frame":
                    self.frame_status = decode_header(message["buffers"][0])
                    self.frame_times.append(time.perf_counter())
        return replies

    def execute_code(self, code, cell_id=""):
        return self.send_request(
            "execute_request", {"code": code, "silent": False, "store_history": True}, cell_id
        )

    def open_explorer(self):
        for reply in self.execute_code(EXPLORER_SOURCE, "cell"):
            if "target_name" in reply:  # A widget was created.
                state = reply["data"].get("state", {})
                if state.get("description") == "Hidden units":
                    self.slider_comm_id = reply["comm_id"]
                elif "settings" in state:
                    self.view_comm_id = reply["comm_id"]

    def send_view_message(self, kind):
        content = {"kind": kind, "frame_id": self.frame_status["frame_id"]}
        self.send_request(
            "comm_msg", {"comm_id": self.view_comm_id, "data": {"method": "custom", "content": content}}
        )

    def move_slider(self):
        """Move the slider by one step, and receive the first frame."""
        self.frame_times = []
        self.unit_count = self.unit_count % 16 + 1
        data = {"method": "update", "state": {"value": self.unit_count}}
        self.send_request("comm_msg", {"comm_id": self.slider_comm_id, "data": data})

    def measure_latencies(self, mean_pause_seconds, move_count=20):
        """Return the latencies in ms of the first and final frames, for each move."""
        latencies = []
        for _ in range(move_count):
            time.sleep(random.uniform(0, 2 * mean_pause_seconds))
            start_time = time.perf_counter()
            self.move_slider()
            while self.frame_status["tick_interval"] is not None:
                self.send_view_message("tick")
            latencies.append([self.frame_times[0] - start_time, self.frame_times[-1] - start_time])
            self.send_view_message("rest")
        return 1000 * np.array(latencies)


def get_memory_megabytes(process, metric="rss"):
    return getattr(process.memory_full_info(), metric) / 1e6


def get_cpu_seconds(processes):
    times = [process.cpu_times() for process in processes]
    return sum(entry.user + entry.system for entry in times)


def report_latencies(students, pool):
    print_header("Who moves the slider", "First frame", "Final frame")
    single_latencies = np.median(students[0].measure_latencies(0.1), axis=0)
    print_row("One student", *(f"{latency:.0f} ms" for latency in single_latencies))
    for pause_seconds, label in ((1, "All, about once a second"), (0, "All, without a pause")):
        samples = pool.map(
            partial(StudentClient.measure_latencies, mean_pause_seconds=pause_seconds), students
        )
        latencies = np.median(np.concatenate(list(samples)), axis=0)
        ratios = latencies / single_latencies
        print_row(
            label, *(f"{latency:.0f} ms, {ratio:.1f}× slower" for latency, ratio in zip(latencies, ratios))
        )


def report_resource_use(students):
    kernels = [student.kernel_process for student in students]
    servers = [kernel.parent() for kernel in kernels]
    for name, processes in (("kernel", kernels), ("server", servers)):
        resident = max(get_memory_megabytes(process, "rss") for process in processes)
        proportional = max(get_memory_megabytes(process, "pss") for process in processes)
        print(f"Largest {name}: {resident:.0f} MB resident, {proportional:.0f} MB proportional")
    time.sleep(2)  # Let the kernels finish their last requests.
    initial_cpu_seconds = get_cpu_seconds(kernels)
    time.sleep(IDLE_MEASUREMENT_SECONDS)
    utilisation = (get_cpu_seconds(kernels) - initial_cpu_seconds) / IDLE_MEASUREMENT_SECONDS
    print(f"Idle: {utilisation / len(kernels):.2%} of a core per kernel")


def report_memory_growth(process, label, action, repeat_count):
    sizes = [get_memory_megabytes(process)]
    for _ in range(2):
        for _ in range(repeat_count):
            action()
        sizes.append(get_memory_megabytes(process))
    first_growth, second_growth = np.diff(sizes)
    print(f"{repeat_count:,} {label}: {first_growth:+.1f} MB, and as many again: {second_growth:+.1f} MB")


def main(student_count):
    with start_jupyterhub() as (host, token), ThreadPoolExecutor(student_count) as pool:
        students = [StudentClient(host, token, f"student{index}") for index in range(student_count)]
        list(pool.map(StudentClient.connect, students))
        print(f"{student_count} students on {os.cpu_count()} cores\n")
        report_latencies(students, pool)
        report_resource_use(students)
        student = students[0]
        report_memory_growth(student.kernel_process, "frames", student.move_slider, 1000)
        report_memory_growth(student.kernel_process, "reruns", student.open_explorer, 50)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
