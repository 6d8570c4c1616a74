import re
import socket
from contextlib import closing

from support.streams import PODS, SpdyEncoder, header_block, messages, open_websocket, read_frame, upgraded

SPDY = {"Upgrade": "SPDY/3.1", "X-Stream-Protocol-Version": "portforward.k8s.io"}


def ask(port, data):
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection, connection.makefile("rb") as file:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        return file.read()


def test_kubectl_forwards_several_connections_and_their_half_closes(echo, kubectl):
    with kubectl("port-forward", "--address=127.0.0.1", "web", ":7") as process:
        try:
            port = int(re.search(rb":(\d+) ->", process.stdout.readline())[1])

            assert [ask(port, b"a" * size) for size in (1, 2**21)] == [b"A", b"A" * 2**21]
        finally:
            process.terminate()


def test_official_client(echo):
    from kubernetes import client, config, stream

    config.load_kube_config()
    forward = stream.portforward(client.CoreV1Api().connect_get_namespaced_pod_portforward, "web", "default", ports="7")
    with closing(forward.socket(7)) as connection:
        connection.sendall(b"hello\n")

        assert connection.recv(100) == b"HELLO\n"


def test_kr8s(echo):
    from kr8s.objects import Pod

    with Pod.get("web").portforward(7, local_port=None) as port, socket.create_connection(("127.0.0.1", port)) as peer:
        peer.sendall(b"hello\n")

        assert peer.recv(100) == b"HELLO\n"


def test_each_port_has_two_channels_and_one_that_is_closed_spares_the_others(api, echo):
    with open_websocket(api, f"{PODS}/web/portforward?ports=8,7", "v4.channel.k8s.io") as connection:
        greetings = [connection.recv() for _ in range(4)]
        error = connection.recv()
        connection.send_binary(b"\x02hello\n")

        assert greetings == [b"\x00\x08\x00", b"\x01\x08\x00", b"\x02\x07\x00", b"\x03\x07\x00"]
        assert re.fullmatch(rb"\x01error forwarding port 8 to pod web, .*connection refused", error)
        assert messages(connection) == [b"\x02HELLO\n"]


def test_spdy_pairs_streams_without_request_ids_and_refuses_a_bad_port(api, echo):
    spdy = SpdyEncoder()
    with upgraded(api, f"{PODS}/web/portforward", SPDY) as (_, file):
        for number, kind, port in ((1, "error", "0"), (3, "error", "7"), (5, "data", "7")):
            file.write(spdy.open(number, header_block({"streamType": kind, "port": port})))
        file.write(spdy.data(5, b"hello", last=True))
        file.flush()

        frames = [read_frame(file) for _ in range(6)]

    assert frames == [(3, 1), (2, 3), (2, 5), ("data", 5, b"HELLO"), ("data", 5, b""), ("data", 3, b"")]
